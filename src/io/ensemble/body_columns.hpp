#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace infall::io {

enum class BodyQuantity : std::uint8_t {
  // clang-format off
  m, radius, x, y, z, vx, vy, vz, a, e, i, node, peri, mean_anomaly,
  system, body, time, status, energy_error
  // clang-format on
};
inline constexpr std::size_t body_quantity_count = 19;

inline bool is_coordinate(BodyQuantity q) { return q >= BodyQuantity::x && q <= BodyQuantity::vz; }
inline bool is_element(BodyQuantity q) {
  return q >= BodyQuantity::a && q <= BodyQuantity::mean_anomaly;
}

std::string_view symbol(BodyQuantity quantity);
/// In any case, and with a unit, except that Omega is the node, omega the argument of
/// pericentre, and M the mean anomaly.
std::optional<BodyQuantity> body_quantity_named(std::string_view name);

/// Which column of a table of bodies holds each quantity.
struct BodyColumns {
  /// Refuses names that do not describe bodies, that have unlike units, or that may stand for a
  /// quantity that is left out.
  explicit BodyColumns(std::span<std::string const> names);

  [[nodiscard]] std::optional<std::size_t> of(BodyQuantity quantity) const {
    return column[static_cast<std::size_t>(quantity)];
  }

  std::array<std::optional<std::size_t>, body_quantity_count> column{};
  std::vector<double> factors;  ///< For each column. They turn radians into degrees.
  std::vector<std::string> unused{};
  std::vector<std::size_t> epochs{};  ///< Columns of dates or steps.
};

}  // namespace infall::io
