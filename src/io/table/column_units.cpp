#include "io/table/column_units.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <numbers>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "io/units.hpp"

namespace infall::io {
namespace {

struct NamedSize {
  std::string_view name;
  double size;
};

constexpr double astronomical_unit = 1.495978707e13;
constexpr double day = 86400;

// clang-format off
constexpr std::array<NamedSize, 11> length_units{{
    {"cm", 1}, {"m", 100}, {"km", kilometre}, {"rsun", 6.957e10}, {"au", astronomical_unit},
    {"ly", 9.4607304725808e17}, {"pc", kiloparsec / 1e3}, {"parsec", kiloparsec / 1e3},
    {"kpc", kiloparsec}, {"mpc", kiloparsec * 1e3}, {"gpc", kiloparsec * 1e6}}};
constexpr std::array<NamedSize, 8> mass_units{{
    {"g", 1}, {"kg", 1000}, {"mearth", 5.972168e27}, {"mjup", 1.898125e30}, {"msun", solar_mass},
    {"msol", solar_mass}, {"solmass", solar_mass}, {"1e10msun", 1e10 * solar_mass}}};
constexpr std::array<NamedSize, 11> time_units{{
    {"s", 1}, {"sec", 1}, {"d", day}, {"day", day}, {"days", day}, {"yr", gigayear / 1e9},
    {"year", gigayear / 1e9}, {"years", gigayear / 1e9}, {"myr", gigayear / 1e3},
    {"kyr", gigayear / 1e6}, {"gyr", gigayear}}};
constexpr std::array<NamedSize, 7> angle_units{{
    {"deg", 1}, {"degree", 1}, {"degrees", 1}, {"d", 1}, {"rad", 180 / std::numbers::pi},
    {"radian", 180 / std::numbers::pi}, {"radians", 180 / std::numbers::pi}}};
// clang-format on

std::optional<double> size_among(std::span<NamedSize const> units, std::string_view name) {
  auto const found = std::ranges::find(units, name, &NamedSize::name);
  return found == units.end() ? std::nullopt : std::optional(found->size);
}

/// "km/s", "kms" and "km s^-1" differ only in a last 1, once folded.
std::optional<double> speed_size(std::string_view name) {
  if (name.ends_with('1')) name.remove_suffix(1);
  for (NamedSize const& length : length_units) {
    if (!name.starts_with(length.name)) continue;
    if (auto const time = size_among(time_units, name.substr(length.name.size()))) {
      return length.size / *time;
    }
  }
  return std::nullopt;
}

bool is_known_unit(std::string_view unit) {
  using enum Dimension;
  return std::ranges::any_of(std::array{length, mass, speed, angle}, [&](Dimension dimension) {
    return unit_size(unit, dimension).has_value();
  });
}

}  // namespace

std::optional<double> unit_size(std::string_view unit, Dimension dimension) {
  // Folding would make "1e-10 Msun" the same as "1e10 Msun".
  if (unit.find("e-") != std::string_view::npos) return std::nullopt;
  std::string const name = folded(unit);
  if (dimension == Dimension::speed) return speed_size(name);
  if (dimension == Dimension::time) return size_among(time_units, name);
  if (dimension == Dimension::length) return size_among(length_units, name);
  return dimension == Dimension::mass ? size_among(mass_units, name)
                                      : size_among(angle_units, name);
}

std::string folded(std::string_view text) {
  std::string plain;
  for (unsigned char const letter : text) {
    if (std::isalnum(letter) != 0) plain += static_cast<char>(std::tolower(letter));
  }
  return plain;
}

NameAndUnit split_unit(std::string_view heading) {
  if (std::size_t const open = heading.find_first_of("[("); open != std::string_view::npos) {
    std::string_view const rest = heading.substr(open + 1);
    return {trimmed(heading.substr(0, open)), trimmed(rest.substr(0, rest.find_last_of("])")))};
  }
  for (std::size_t mark = 1; mark < heading.size(); ++mark) {
    if (std::string_view("_/ ").find(heading[mark]) == std::string_view::npos) continue;
    // After a mark, one letter is more often a subscript than a unit.
    std::string_view const unit = heading.substr(mark + 1);
    if (unit.size() > 1 && is_known_unit(unit)) return {trimmed(heading.substr(0, mark)), unit};
  }
  return {trimmed(heading), ""};
}

void add_row_of_units(std::vector<std::string>& headings, std::span<std::string_view const> cells) {
  auto const is_number = [](std::string_view cell) { return parse_table_number(cell).has_value(); };
  if (cells.size() > headings.size() || std::ranges::any_of(cells, is_number) ||
      std::ranges::count_if(cells, is_known_unit) < 2) {
    return;
  }
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (folded(cells[k]).empty() || !split_unit(headings[k]).unit.empty()) continue;
    headings[k] += fmt::format(" [{}]", cells[k]);
  }
}

void check_like_units(std::span<std::string const> headings, Dimension dimension,
                      std::string_view remedy) {
  std::string const* first = nullptr;
  for (std::string const& heading : headings) {
    std::string_view const unit = split_unit(heading).unit;
    if (unit.empty()) continue;
    if (first == nullptr) first = &heading;
    std::string_view const first_unit = split_unit(*first).unit;
    auto const size = unit_size(unit, dimension);
    if (size ? size == unit_size(first_unit, dimension) : folded(unit) == folded(first_unit))
      continue;
    refuse("the columns {} and {} have unlike units; {}", in_quotes(*first), in_quotes(heading),
           remedy);
  }
}

}  // namespace infall::io
