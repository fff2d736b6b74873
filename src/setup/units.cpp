#include "setup/units.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <vector>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "io/units.hpp"
#include "setup/suggest.hpp"
#include "setup/values/quantity.hpp"

namespace infall::setup {
namespace {

constexpr double cgs_au = 1.495978707e13;
constexpr double cgs_year = io::gigayear / 1e9;
/// GADGET's files were made with its own, older value.
constexpr double gadget_gravity = 6.672e-8;

constexpr NamedUnits units_from(std::string_view name, UnitSystem const& units,
                                double gravity = io::newton_constant) {
  double const speed = units.velocity_in_cm_per_s;
  return {name, gravity * units.mass_in_g / (units.length_in_cm * speed * speed), units};
}

constexpr std::array named_units{
    NamedUnits{"nbody", 1, std::nullopt},
    units_from("gadget", {3.085678e21, 1.989e43, 1e5}, gadget_gravity),
    units_from("gadget-mpc", {3.085678e24, 1.989e43, 1e5}, gadget_gravity),
    units_from("pc-msun-kms", {io::kiloparsec / 1e3, io::solar_mass, 1e5}),
    units_from("kpc-msun-kms", {io::kiloparsec, io::solar_mass, 1e5}),
    units_from("au-yr-msun", {cgs_au, io::solar_mass, cgs_au / cgs_year}),
    units_from("si", {100, 1000, 100}),
    units_from("cgs", {1, 1, 1})};

}  // namespace

NamedUnits units_called(std::string_view text) {
  std::vector<std::string> names;
  for (NamedUnits const& units : named_units) {
    if (units.name == text) return units;
    names.emplace_back(units.name);
  }
  std::vector<std::string_view> entries;
  io::split_fields(text, ',', entries);
  std::vector<double> sizes;
  for (std::size_t k = 0; k < entries.size() && entries.size() == 3; ++k) {
    constexpr std::array kinds{powers::length, powers::mass, powers::speed};
    std::string const in_cgs = in_numbers(entries[k], ',', kinds.at(k), {UnitSystem{}}, "--units");
    double const size = io::parse_number(in_cgs).value_or(0);
    if (size > 0 && std::isfinite(size)) sizes.push_back(size);
  }
  if (entries.size() == 3 && sizes.size() == 3)
    return units_from("", {sizes[0], sizes[1], sizes[2]});
  io::refuse("--units is one of {}, or LENGTH,MASS,VELOCITY in cgs, not {}{}",
             fmt::join(names, ", "), io::in_quotes(text), suggestion(text, names));
}

std::string text_of(UnitSystem const& units) {
  return fmt::format("{},{},{}", units.length_in_cm, units.mass_in_g, units.velocity_in_cm_per_s);
}

std::span<NamedUnits const> all_named_units() { return named_units; }

}  // namespace infall::setup
