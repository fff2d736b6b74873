#include "io/ensemble/body_columns.hpp"

#include <algorithm>
#include <cctype>
#include <numbers>

#include "io/refuse.hpp"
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
    {"e", "ecc", "eccentricity"},
    {"i", "inc", "incl", "inclination"},
    {"node", "om", "lan", "raan", "ascendingnode"},
    {"peri", "w", "argp", "argperi", "pericentre", "pericenter"},
    {"mean_anomaly", "meananomaly", "meananom", "ma"},
    {"system", "sys", "systemid", "sysid"},
    {"body", "bodyid"},
    {"time", "t"},
    {"status"},
    {"energy_error", "energyerror"},
}};

std::string_view without_unit(std::string_view name) {
  return trimmed(name.substr(0, name.find_first_of("[(")));
}

std::string folded(std::string_view name) {
  std::string plain;
  for (unsigned char const letter : name) {
    if (std::isalnum(letter) != 0) plain += static_cast<char>(std::tolower(letter));
  }
  return plain;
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

BodyColumns::BodyColumns(std::span<std::string_view const> names) : factors(names.size(), 1) {
  bool const names_mass = std::ranges::any_of(
      names, [](std::string_view name) { return body_quantity_named(name) == BodyQuantity::m; });
  for (std::size_t k = 0; k < names.size(); ++k) {
    std::string_view const name = without_unit(names[k]);
    auto const quantity = name == "M" && !names_mass ? BodyQuantity::m : body_quantity_named(name);
    if (!quantity && folded(name) == "omega") {
      refuse("the column {} could be either angle; name it node or peri", in_quotes(name));
    }
    if (!quantity) {
      if (!name.empty()) unused.push_back(in_quotes(name));
      continue;
    }
    if (of(*quantity)) {
      refuse(
          "columns {} and {} both stand for {}; the elements are a, e, i, node, peri and "
          "mean_anomaly",
          *of(*quantity) + 1, k + 1, symbol(*quantity));
    }
    column[static_cast<std::size_t>(*quantity)] = k;
    if (is_element(*quantity) && folded(names[k].substr(name.size())).starts_with("rad")) {
      factors[k] = 180 / std::numbers::pi;
    }
  }
  check_describes_bodies(*this);
}

}  // namespace infall::io
