#pragma once

#include <vector>

#include "models/random_stream.hpp"

namespace infall::models {

/// King's (1966) lowered isothermal sphere, in Henon's units: G = 1, mass 1 and energy -1/4.
class KingSphere {
 public:
  /// `w0` is the depth of the centre below the edge, over sigma^2. Throws InputError if that is out
  /// of range.
  explicit KingSphere(double w0);

  /// King's r0, which is sqrt(9 sigma^2 / (4 pi G rho0)).
  [[nodiscard]] double core_radius() const { return core_radius_; }
  [[nodiscard]] double half_mass_radius() const { return radius_holding(0.5); }
  [[nodiscard]] double tidal_radius() const { return radius_holding(1); }
  /// log10 of the tidal radius over the core radius.
  [[nodiscard]] double concentration() const;

  PhaseSpacePoint sample(RandomStream& random) const;

 private:
  [[nodiscard]] double radius_holding(double mass_fraction) const;

  // From the centre to the edge, in units of r0 and sigma.
  std::vector<double> cubed_radii_;  ///< In the core, the mass is linear in these.
  std::vector<double> masses_;
  std::vector<double> depths_;
  double core_radius_ = 0;
  double sigma_ = 0;
};

}  // namespace infall::models
