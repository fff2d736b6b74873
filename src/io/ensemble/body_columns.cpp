#include "io/ensemble/body_columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/refuse.hpp"
#include "io/table/column_units.hpp"
#include "io/table/columns.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

/// By quantity: its symbol, then its other names without case or punctuation.
constexpr std::array<std::array<std::string_view, 6>, body_quantity_count> body_spellings{{
    {"m"},
    {"radius", "r"},
    {"x"},
    {"y"},
    {"z"},
    {"vx"},
    {"vy"},
    {"vz"},
    {"a", "sma", "semimajoraxis"},
    {"e", "ec", "ecc", "eccentricity"},
    {"i", "in", "inc", "incl", "inclination"},
    {"node", "om", "lan", "raan", "ascendingnode"},
    {"peri", "w", "argp", "argperi", "pericentre", "pericenter"},
    {"mean_anomaly", "meananomaly", "meananom", "ma"},
    {"system", "sys", "systemid", "sysid"},
    {"body", "bodyid"},
    {"time", "t"},
    {"status"},
    {"energy_error", "energyerror"},
}};

std::string_view without_unit(std::string_view name) { return split_unit(name).name; }

/// In degrees. The sign for those has no letters.
double angle_unit_of(std::string_view heading) {
  std::string_view const unit = split_unit(heading).unit;
  if (folded(unit).empty()) return 1;
  auto const size = unit_size(unit, Dimension::angle);
  if (!size) refuse("the column {} has an unknown unit; give deg or rad", in_quotes(heading));
  return *size;
}

/// What a table leaves out is 0, so a column of unknown name must not be standing for it.
void check_nothing_is_lost(BodyColumns const& columns, std::vector<std::string> const& unknown) {
  using enum BodyQuantity;
  if (unknown.empty()) return;
  std::vector<std::string_view> absent;
  for (BodyQuantity const quantity :
       columns.of(x) ? std::vector{z, vz} : std::vector{e, i, node, peri, mean_anomaly}) {
    if (!columns.of(quantity)) absent.push_back(symbol(quantity));
  }
  if (absent.empty()) return;
  refuse("no column is named {}, and {} may stand for that; rename or remove those columns",
         fmt::join(absent, ", "), fmt::join(unknown, ", "));
}

void check_units(BodyColumns const& columns, std::span<std::string const> names) {
  using enum BodyQuantity;
  auto const check = [&](std::vector<BodyQuantity> const& quantities, Dimension dimension) {
    std::vector<std::string> headings;
    for (BodyQuantity const quantity : quantities) {
      if (auto const column = columns.of(quantity)) headings.push_back(names[*column]);
    }
    check_like_units(headings, dimension, "convert one of them");
  };
  check(columns.of(x) ? std::vector{x, y, z, radius} : std::vector{a, radius}, Dimension::length);
  check({vx, vy, vz}, Dimension::speed);
}

void check_describes_bodies(BodyColumns const& columns) {
  using enum BodyQuantity;
  auto const need = [&](BodyQuantity quantity) {
    if (columns.of(quantity)) return;
    refuse(
        "no column is named {}; a table needs m, and either x y z vx vy vz or a and other elements",
        symbol(quantity));
  };
  need(m);
  if (!columns.of(x)) return need(a);
  for (BodyQuantity const quantity : {y, vx, vy}) need(quantity);
  if (columns.of(z)) need(vz);
  if (columns.of(vz)) need(z);
}

}  // namespace

std::string_view symbol(BodyQuantity quantity) {
  return body_spellings[static_cast<std::size_t>(quantity)].front();
}

std::optional<BodyQuantity> body_quantity_named(std::string_view name) {
  name = without_unit(name);
  if (name == "M") return BodyQuantity::mean_anomaly;
  if (name == "Omega" || name == "Ω") return BodyQuantity::node;
  if (name == "omega" || name == "ω") return BodyQuantity::peri;
  auto const of_particles = quantity_named(name);
  std::string const plain = of_particles ? std::string(symbol(*of_particles)) : folded(name);
  for (std::size_t k = 0; k < body_quantity_count && !plain.empty(); ++k) {
    if (std::ranges::count(body_spellings[k], plain) > 0) return static_cast<BodyQuantity>(k);
  }
  return std::nullopt;
}

BodyColumns::BodyColumns(std::span<std::string const> names) : factors(names.size(), 1) {
  std::vector<std::string> unknown;
  bool const names_mass = std::ranges::any_of(
      names, [](std::string_view name) { return body_quantity_named(name) == BodyQuantity::m; });
  for (std::size_t k = 0; k < names.size(); ++k) {
    std::string_view const name = without_unit(names[k]);
    auto const quantity = name == "M" && !names_mass ? BodyQuantity::m : body_quantity_named(name);
    if (!quantity && folded(name) == "omega") {
      refuse("the column {} could be either angle; name it node or peri", in_quotes(name));
    }
    if (!quantity) {
      if (name.empty()) continue;
      unused.push_back(in_quotes(name));
      if (names_epoch(name)) epochs.push_back(k);
      // Here phi is more likely to be a phase than a potential.
      if (!names_nothing_needed(name) || folded(name) == "phi") unknown.push_back(in_quotes(name));
      continue;
    }
    if (of(*quantity)) {
      refuse(
          "columns {} and {} both stand for {}; the elements are a, e, i, node, peri and "
          "mean_anomaly",
          *of(*quantity) + 1, k + 1, symbol(*quantity));
    }
    column[static_cast<std::size_t>(*quantity)] = k;
    if (is_element(*quantity) && *quantity >= BodyQuantity::i) factors[k] = angle_unit_of(names[k]);
  }
  check_describes_bodies(*this);
  check_nothing_is_lost(*this, unknown);
  check_units(*this, names);
}

}  // namespace infall::io
