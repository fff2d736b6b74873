#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "models/random_stream.hpp"

// Spherical systems with G = 1, tabulated for scale radii of order 1.
namespace infall::models {

using RadialFunction = std::function<double(double radius)>;

/// What a potential's depth has beyond its mean over a sphere, by the cosine from the z axis.
using Flattening = std::function<double(double radius, double cosine)>;

/// A spherical distribution of mass.
class MassProfile {
 public:
  /// `shape` is the density but for a factor. It may rise inwards as steeply as 1 / r.
  MassProfile(RadialFunction const& shape, double mass);

  [[nodiscard]] double density(double radius) const { return scale_ * shape_(radius); }
  [[nodiscard]] double mass() const { return masses_.back(); }
  [[nodiscard]] double mass_within(double radius) const;
  /// Minus the potential.
  [[nodiscard]] double depth(double radius) const;
  [[nodiscard]] double radius_holding(double mass_fraction) const;

 private:
  RadialFunction shape_;
  double scale_ = 1;
  std::vector<double> masses_;
  std::vector<double> depths_;
};

/// Particles with isotropic velocities, in equilibrium in a potential that may be partly others'.
class IsotropicSphere {
 public:
  /// `depth` is minus the whole potential. Particles stand for the inner `kept_fraction` of the
  /// mass. With a `flattening`, the density follows the equipotentials, and the profile is its mean
  /// over spheres.
  IsotropicSphere(MassProfile profile, RadialFunction const& depth, double kept_fraction,
                  Flattening flattening = {});

  PhaseSpacePoint sample(RandomStream& random) const;

 private:
  friend class EnergyShell;

  /// One whose binding energy is from `least` to `most`.
  PhaseSpacePoint sample_at(double radius, double least, double most, RandomStream& random) const;
  [[nodiscard]] double speed_at(double depth, double least, double most,
                                RandomStream& random) const;
  [[nodiscard]] double density_at(double depth) const;
  void keep_mean_density();

  MassProfile profile_;
  double kept_fraction_;
  Flattening flattening_;
  std::vector<double> depths_;
  std::vector<double> densities_;   ///< Where the depth is each of the energies.
  std::vector<double> energies_;    ///< Binding energies, rising.
  std::vector<double> cumulative_;  ///< The distribution function's integral up to each.
};

/// Those of a sphere's particles whose energy would take them out to between two radii. Each such
/// shell is in equilibrium by itself, so its particles may have a mass of their own.
class EnergyShell {
 public:
  EnergyShell(IsotropicSphere sphere, double inner_reach, double outer_reach);

  [[nodiscard]] double mass() const { return masses_.back(); }
  PhaseSpacePoint sample(RandomStream& random) const;

 private:
  IsotropicSphere sphere_;
  double least_binding_;
  double most_binding_;
  std::vector<double> masses_;  ///< Within each radius.
};

}  // namespace infall::models
