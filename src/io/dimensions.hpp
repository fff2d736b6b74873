#pragma once

#include <cmath>
#include <infall/unit_system.hpp>

namespace infall::io {

/// The powers of the base quantities in a value. An angle is held in degrees.
struct Powers {
  int length = 0;
  int mass = 0;
  int time = 0;
  int angle = 0;

  bool operator==(Powers const&) const = default;

  /// What a value of 1 is, given what a length, a mass and a velocity of 1 are.
  [[nodiscard]] double size_in(UnitSystem const& units) const {
    return std::pow(units.length_in_cm, length + time) * std::pow(units.mass_in_g, mass) *
           std::pow(units.velocity_in_cm_per_s, -time);
  }
};

namespace powers {
inline constexpr Powers none{};
inline constexpr Powers length{1, 0, 0};
inline constexpr Powers mass{0, 1, 0};
inline constexpr Powers time{0, 0, 1};
inline constexpr Powers angle{0, 0, 0, 1};
inline constexpr Powers speed{1, 0, -1};
inline constexpr Powers acceleration{1, 0, -2};
inline constexpr Powers potential{2, 0, -2};
inline constexpr Powers frequency{0, 0, -1};  ///< In radians.
inline constexpr Powers density{-3, 1, 0};
inline constexpr Powers gravity{3, -1, -2};
}  // namespace powers

}  // namespace infall::io
