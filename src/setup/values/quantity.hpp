#pragma once

// Values that may carry a unit, as in 3Gyr, 50 pc, 1e5Msun, 40 km/s/kpc or 100 Mpc/h.

#include <infall/unit_system.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "io/dimensions.hpp"

namespace infall::setup {

using io::Powers;
namespace powers = io::powers;

/// What plain numbers mean.
struct UnitsInForce {
  std::optional<UnitSystem> system{};
  double gravitational_constant = 1;
  bool are_over_h = false;  ///< Lengths and masses are.
  std::optional<double> little_h{};
  bool times_are_expansion = false;
  /// Stands in for units that are not known yet, to find what is wrong whatever they will be.
  bool is_trial = false;

  static UnitsInForce trial() { return {UnitSystem{}, 1, false, 1, false, true}; }
};

/// `size`, or the power of ten times `base` that it is within `slack` of.
double rounded(double size, double base, double slack);

/// Whether any of the values between separators is a number and then more.
bool has_unit(std::string_view text, char separator);

/// Replaces each value between separators by its number in these units. What has no unit stays as
/// it is, so that it may be KEY=VALUE or not a number at all. Errors call the text `label`.
std::string in_numbers(std::string_view text, char separator, Powers powers,
                       UnitsInForce const& units, std::string_view label);
/// For one value, which must be a finite number.
double number_of(std::string_view text, Powers powers, UnitsInForce const& units,
                 std::string_view label);

/// The factors that take numbers from one system to another.
UnitSystem factors_between(UnitSystem const& from, UnitSystem const& to);

/// The radius within which a halo of this mass has 200 times today's critical density.
double radius_200(double mass, std::optional<double> little_h, UnitsInForce const& units,
                  std::string_view label);

}  // namespace infall::setup
