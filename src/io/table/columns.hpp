#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace infall::io {

enum class Quantity : std::uint8_t { m, x, y, z, vx, vy, vz, id, eps, type };
inline constexpr std::size_t quantity_count = 10;

/// The name that `--columns` uses.
std::string_view symbol(Quantity quantity);

/// Recognises a column's name in any case and with any unit in brackets: "Pos_X [kpc]" is x.
std::optional<Quantity> quantity_named(std::string_view name);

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

// These two refuse a list that does not describe particles, in two or three dimensions.
Columns columns_from_option(std::string_view list, bool needs_mass);
Columns columns_from_header(std::vector<std::string> const& names, bool needs_mass,
                            std::vector<std::string>& notes);

/// The columns to write, in the order of a list.
std::vector<Quantity> quantities_from_option(std::string_view list, std::string_view option);

/// The layouts that a table of this width may have without saying so.
std::vector<Columns> known_layouts(std::size_t width);

}  // namespace infall::io
