#pragma once

#include <memory>
#include <vector>

#include "models/random_stream.hpp"
#include "models/sphere.hpp"

namespace infall::models {

/// An exponential disc with G, mass and scale length 1, and the vertical profile sech^2(z /
/// height). It turns anticlockwise about z. In the plane it has the distribution function of Shu
/// (1969, ApJ 158, 505), so it starts in equilibrium also where orbits are far from circular.
/// Vertical velocities are Gaussian, with the variance of the Jeans equation.
class Disc {
 public:
  struct Parameters {
    double height;
    double toomre_q;  ///< The least.
    /// The radial dispersion falls by e over this length. With 0, Q is the same at all radii.
    double dispersion_scale;
    double softening;  ///< Of the spline kernel that the disc will be run with.
  };

  /// `spheroid_mass` is the mass of the bulge and halo within a radius. Throws InputError if the
  /// disc is too hot for its profile.
  Disc(Parameters const& parameters, RadialFunction const& spheroid_mass);

  PhaseSpacePoint sample(RandomStream& random) const;

  /// The same mass at each radius, spread over a sphere.
  static MassProfile spherical_average(double height);
  /// What that leaves out of its potential.
  static Flattening flattening(Parameters const& parameters);

 private:
  double height_;
  // By ring.
  std::vector<double> angular_momenta_;  ///< Of circular orbits.
  std::vector<double> radial_dispersions_;
  std::vector<double> vertical_dispersions_;
  /// For each ring, the share of its stars whose guiding centres lie inside each ring's inner edge.
  std::shared_ptr<std::vector<std::vector<double>> const> guides_;
};

}  // namespace infall::models
