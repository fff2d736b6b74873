#pragma once

// When stars form a group, and what perturbs it. No limit is a length: each is a ratio, and
// tightens with the accuracy that eta gives the Hermite steps.

#include <algorithm>

#include "dynamics/hermite/sum/motion.hpp"
#include "few_body/advance.hpp"

namespace infall::hermite {

/// `coupled` and `broken` are a group's width over a body's distance, which for a heavy body counts
/// as less. Their cubes are the tide over the group's own pull.
struct GroupLimits {
  double coupled;  ///< From here on the body is a perturber.
  double broken;   ///< The group takes the body in, or splits. Groups form at half of this.
  /// Two groups feel each other's centres, but not each other's extents. The product of their two
  /// ratios stays under this.
  double paired;
  few_body::Accuracy accuracy;

  static constexpr std::size_t most_perturbers = 64;
  /// At this many times `coupled`, the tide is ten times as strong. Such a perturber is never left
  /// off the list, and ends its step whenever the group changes.
  static constexpr double strong = 2.15;
  /// The tides that are left out add up, and are an error in the energy each time that a group
  /// forms or splits. So a passing encounter gets only this share of the width that a binary would.
  static constexpr double passing = 0.15;

  static GroupLimits of(double eta, bool is_sixth_order) {
    // The error of the steps, over that of the fourth order's default.
    double const error = is_sixth_order ? 0.06 * std::pow(eta / 0.2, 6) : std::pow(eta / 0.01, 2);
    double const scale = std::clamp(std::cbrt(error), 0.02, 1.0);
    double const cube = scale * scale * scale;
    return {0.01 * scale,
            0.4 * scale,
            3e-3 * std::sqrt(cube),
            {std::max(1e-11 * cube, 1e-13), 1e-5 * cube}};
  }

  /// `coupled` for a group whose quadrupole has this share of the cluster's kinetic energy in the
  /// field of an average star at its edge. Where that is little, ten times the tide may be left
  /// out.
  [[nodiscard]] double coupled_for(double share) const {
    constexpr double large_share = 5e-3;
    return share < large_share ? coupled * std::cbrt(std::min(large_share / share, 10.0)) : coupled;
  }

  /// Such a group's steps may be looser too.
  [[nodiscard]] few_body::Accuracy accuracy_for(double own_coupled) const {
    double const ratio = own_coupled / coupled;
    double const looser = ratio * ratio * ratio;
    return {accuracy.tolerance * looser * looser, accuracy.most_slowed_tide * looser};
  }
};

/// v^2 r / (G m) of a pair, which is 2 on a parabola.
INFALL_FUNCTION double speed_ratio(few_body::Conic const& orbit) {
  return norm2(orbit.v) * orbit.distance() / orbit.mass;
}

/// Whether two bodies are bound, or are about to deflect each other strongly.
INFALL_FUNCTION bool are_close(few_body::Conic const& orbit, double direction) {
  double const ratio = speed_ratio(orbit);
  return ratio < 2 ||
         (ratio < 4 && orbit.is_closing(direction) && orbit.pericentre() < 0.25 * orbit.distance());
}

/// Whether they are also alone enough to be worth a look at their surroundings. A body without mass
/// must be on a plunge, since there may be very many about one star.
INFALL_FUNCTION bool may_form_group(Kinematics const& first, double first_mass,
                                    Kinematics const& second, double second_mass, double g,
                                    double direction) {
  few_body::Conic const orbit{g * (first_mass + second_mass), second.position - first.position,
                              second.velocity - first.velocity};
  if (!are_close(orbit, direction)) return false;
  if (first_mass == 0 && abs(speed_ratio(orbit) - 2) > 0.02) return false;
  double const r = orbit.distance();
  Triple<double> const tide =
      (second.acceleration - first.acceleration) * (r * r / orbit.mass) + orbit.x * (1 / r);
  return norm2(tide) < 0.1;
}

}  // namespace infall::hermite
