#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The units that a table's header gives its columns.
namespace infall::io {

enum class Dimension : std::uint8_t { length, mass, speed, time, angle };

/// The size of a known unit in cgs, or of an angle in degrees. Case and punctuation do not matter.
std::optional<double> unit_size(std::string_view unit, Dimension dimension);

/// In lower case, with only the letters and digits.
std::string folded(std::string_view text);

/// A column's name, apart from the unit that follows it.
struct NameAndUnit {
  std::string_view name;
  std::string_view unit;  ///< Empty if there is none.
};

/// Any unit may be in brackets, as in "x [kpc]", and a known one after a mark, as in "vx_kms".
NameAndUnit split_unit(std::string_view heading);

/// Adds units to the headings, if the cells of the line below them are such.
void add_row_of_units(std::vector<std::string>& headings, std::span<std::string_view const> cells);

/// Refuses headings whose units differ. Those without one are taken to agree with the rest.
void check_like_units(std::span<std::string const> headings, Dimension dimension,
                      std::string_view remedy);

}  // namespace infall::io
