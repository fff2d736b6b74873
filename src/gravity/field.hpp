#pragma once

#include <array>
#include <cmath>

#include "core/bodies.hpp"

namespace infall {

/// What the user's lengths and masses are multiplied by inside the solver: powers of two, so that
/// scaling rounds nothing.
struct Units {
  double length = 1;
  double mass = 1;

  /// The total mass becomes about 1 and the extent about 2^24. Then m / r^3 fits a float from the
  /// whole extent down to 1e-19 of it.
  static Units fitting(double extent, double total_mass) {
    auto const scale = [](double value, int exponent) {
      return value > 1e-290 ? std::ldexp(1.0, exponent - std::ilogb(value)) : 1.0;
    };
    return {scale(extent, 24), scale(total_mass, 0)};
  }

  [[nodiscard]] bool suit(double extent) const { return extent * length < 0x1p29; }
};

/// Results on the device, in input order: the acceleration, and the potential with its sign
/// reversed, for G = 1 and in the solver's units.
struct Field {
  QuadArray values{};
  double acceleration_unit = 1;
  double potential_unit = 1;

  Field() = default;
  Field(QuadArray quads, Units units)
      : values(quads),
        acceleration_unit(units.length / units.mass * units.length),
        potential_unit(-units.length / units.mass) {}

  /// A stored quad as acceleration and potential in the user's units, for G = 1.
  [[nodiscard]] INFALL_FUNCTION Quad<double> in_user_units(Quad<double> const& stored) const {
    return join(xyz(stored) * acceleration_unit, stored.w * potential_unit);
  }
  INFALL_FUNCTION Quad<double> operator[](int row) const { return in_user_units(values[row]); }
};

/// The rows of tidal tensors, as the accelerations of three fields.
using Tensors = std::array<Field, 3>;

/// From three runs of `count` quads, one for each row.
template <class Real>
Tensors tensors_at(Quad<Real> const* quads, int count, Units units) {
  Tensors tensors;
  for (Field& row : tensors) {
    row = Field(QuadArray(quads), units);
    row.acceleration_unit *= units.length;
    quads += count;
  }
  return tensors;
}

/// The acceleration that a potential suggests. Far below it, the force counts as vanishing.
INFALL_FUNCTION double natural_acceleration(double potential, double total_mass) {
  return total_mass > 0 ? potential / total_mass * potential : 0;
}

/// With open boundaries, the walk works no harder for a force under this share of the natural one.
inline constexpr double vanishing_share = 1e-3;

/// What errors count against where a field vanishes, for G = 1.
struct ErrorScale {
  double total_mass = 0;
  /// In a periodic box, where potentials pass through zero, these take the natural acceleration's
  /// place. Zero with open boundaries.
  double least_acceleration = 0;
  double least_potential = 0;
  /// The mean potential, which gives the energy, can be far under the rms. This is its size, and
  /// then the least that it counts as.
  double mean_potential = 0;
  double least_mean_potential = 0;

  /// The least divisor for a force's error. With open boundaries it is a `share` of the natural
  /// acceleration.
  [[nodiscard]] INFALL_FUNCTION double floor(double potential, double share) const {
    return least_acceleration > 0 ? least_acceleration
                                  : share * natural_acceleration(potential, total_mass);
  }

  [[nodiscard]] ErrorScale in(Units units) const {
    double const potential = units.mass / units.length;
    return {total_mass * units.mass, least_acceleration * potential / units.length,
            least_potential * potential, mean_potential * potential,
            least_mean_potential * potential};
  }
};

}  // namespace infall
