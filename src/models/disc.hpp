#pragma once

#include <vector>

#include "models/random_stream.hpp"
#include "models/sphere.hpp"

namespace infall::models {

/// An exponential disc with G, mass and scale length 1, and the vertical profile sech^2(z /
/// height). It turns anticlockwise about z. Velocities are Gaussian, with moments from the Jeans
/// equations.
class Disc {
 public:
  struct Parameters {
    double height;
    double toomre_q;
    double softening;  ///< Of the spline kernel that the disc will be run with.
  };

  /// `spheroid_mass` is the mass of the bulge and halo within a radius.
  Disc(Parameters const& parameters, RadialFunction const& spheroid_mass);

  PhaseSpacePoint sample(RandomStream& random) const;

  /// The same mass at each radius, spread over a sphere.
  static MassProfile spherical_average();

 private:
  double height_;
  std::vector<double> radii_;
  std::vector<double> rotation_;
  std::vector<double> radial_dispersion_;
  std::vector<double> azimuthal_dispersion_;
  std::vector<double> vertical_dispersion_;
};

}  // namespace infall::models
