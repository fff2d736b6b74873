#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <infall/unit_system.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace infall::io {

enum class Quantity : std::uint8_t { m, x, y, z, vx, vy, vz, id, eps, type, radius };
inline constexpr std::size_t quantity_count = 11;

/// The name that `--columns` uses.
std::string_view symbol(Quantity quantity);

/// Recognises a column's name in any case and with a unit: "Pos_X [kpc]" and "x_kpc" are x.
std::optional<Quantity> quantity_named(std::string_view name);

/// Whether the name is of the time of a row.
bool names_time(std::string_view name);
/// The same, or of a step or date that tells one epoch from another.
bool names_epoch(std::string_view name);
/// Whether the name is known to be of something that a simulation does not need, such as a label.
bool names_nothing_needed(std::string_view name);

/// Which column of a table holds each quantity.
class Columns {
 public:
  /// Skips names that it does not know, and refuses a quantity that is named twice.
  explicit Columns(std::vector<std::string> const& names);

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] bool has(Quantity quantity) const { return at(quantity) < width_; }
  [[nodiscard]] std::size_t at(Quantity quantity) const {
    return column_[static_cast<std::size_t>(quantity)];
  }
  void skip(Quantity quantity) { column_[static_cast<std::size_t>(quantity)] = width_; }
  /// As `--columns` would give them.
  [[nodiscard]] std::string spelling() const;

 private:
  std::size_t width_;
  std::array<std::size_t, quantity_count> column_{};
};

// These two refuse a list that does not describe particles, in two or three dimensions. A header
// is also refused if its units are unlike, or if a column of unknown name may be needed.
Columns columns_from_option(std::string_view list, bool needs_mass);
Columns columns_from_header(std::vector<std::string> names, bool needs_mass,
                            std::vector<std::string>& notes);

/// Set if the header gives known units of length, mass and velocity.
std::optional<UnitSystem> units_from_header(std::vector<std::string> const& names,
                                            Columns const& columns);

/// The columns to write, in the order of a list.
std::vector<Quantity> quantities_from_option(std::string_view list, std::string_view option);

/// The layouts that a table of this width may have without saying so.
std::vector<Columns> known_layouts(std::size_t width);

}  // namespace infall::io
