#include "io/table/columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "io/refuse.hpp"
#include "io/table/column_units.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

/// By quantity: its symbol, then its other names without case or punctuation.
constexpr std::array<std::array<std::string_view, 8>, quantity_count> spellings{{
    {"m", "mass", "masses", "particlemass"},
    {"x", "posx", "xpos", "positionx", "xposition", "rx"},
    {"y", "posy", "ypos", "positiony", "yposition", "ry"},
    {"z", "posz", "zpos", "positionz", "zposition", "rz"},
    {"vx", "velx", "xvel", "velocityx", "xvelocity", "xdot", "dx/dt"},
    {"vy", "vely", "yvel", "velocityy", "yvelocity", "ydot", "dy/dt"},
    {"vz", "velz", "zvel", "velocityz", "zvelocity", "zdot", "dz/dt"},
    {"id", "ids", "iord", "particleid", "particleids"},
    {"eps", "soft", "softening", "softenings", "epsilon", "softeninglength"},
    {"type", "parttype", "particletype"},
    {"radius", "radii", "starradius", "stellarradius"},
}};

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool has_any_part(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

std::string bare_name(std::string_view heading) { return folded(split_unit(heading).name); }

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string_view> fields;
  split_fields(list, list.find(',') == std::string_view::npos ? ' ' : ',', fields);
  return {fields.begin(), fields.end()};
}

/// The symbols that `columns` must have besides, to describe particles.
std::vector<std::string_view> missing_symbols(Columns const& columns, bool needs_mass,
                                              bool may_be_planar) {
  using enum Quantity;
  bool const moving = columns.has(vx) || columns.has(vy) || columns.has(vz);
  bool const planar = may_be_planar && !columns.has(z) && !columns.has(vz);
  std::vector<std::string_view> missing;
  auto const need = [&](Quantity quantity, bool needed) {
    if (needed && !columns.has(quantity)) missing.push_back(symbol(quantity));
  };
  need(m, needs_mass);
  for (Quantity const quantity : {x, y}) need(quantity, true);
  need(z, !planar);
  for (Quantity const quantity : {vx, vy}) need(quantity, moving);
  need(vz, moving && !planar);
  return missing;
}

/// U, V and W are Galactic velocities only together, and where no others are named.
void rename_galactic_velocities(std::vector<std::string>& names) {
  std::vector<std::string*> found;
  for (char const* letter : {"u", "v", "w"}) {
    if (std::ranges::count(names, letter, bare_name) != 1) return;
    found.push_back(&*std::ranges::find(names, letter, bare_name));
  }
  if (std::ranges::count(names, Quantity::vx, quantity_named) > 0) return;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    *found[axis] = fmt::format("v{} [{}]", "xyz"[axis], split_unit(*found[axis]).unit);
  }
}

/// Skipping a column must not leave the particles at rest, or without their softenings.
void check_nothing_is_lost(std::vector<std::string> const& names, Columns const& columns) {
  std::vector<std::string> unknown;
  bool hints_motion = false;
  for (std::string const& heading : names) {
    if (heading.empty() || quantity_named(heading) || names_nothing_needed(heading)) continue;
    std::string const name = bare_name(heading);
    unknown.push_back(in_quotes(heading));
    hints_motion = hints_motion || name.starts_with('v') || name.starts_with("pm") ||
                   name == "rv" || has_any_part(name, {"vel", "dot", "speed", "mom"});
    bool const hints_softening = name.starts_with("eps") || is_one_of(name, {"h", "hsml"}) ||
                                 has_any_part(name, {"soft", "smooth", "plummer"});
    if (hints_softening && !columns.has(Quantity::eps)) {
      refuse("the column {} may hold softenings; give --columns {}, with eps for it if so",
             unknown.back(), columns.spelling());
    }
  }
  if (columns.has(Quantity::vx) || (!hints_motion && unknown.size() < 3)) return;
  constexpr std::size_t most_shown = 8;
  unknown.resize(std::min(unknown.size(), most_shown));
  refuse(
      "no column is named vx, but {} may hold velocities; give --columns {}, with vx, vy and vz "
      "for those that do",
      fmt::join(unknown, ", "), columns.spelling());
}

std::vector<std::string> headings_of(std::initializer_list<Quantity> quantities,
                                     std::vector<std::string> const& names,
                                     Columns const& columns) {
  std::vector<std::string> headings;
  for (Quantity const quantity : quantities) {
    if (columns.has(quantity)) headings.push_back(names[columns.at(quantity)]);
  }
  return headings;
}

char const* mass_remedy(std::vector<std::string_view> const& missing) {
  return missing.size() == 1 && missing.front() == "m" ? ", or give --mass" : "";
}

}  // namespace

std::string_view symbol(Quantity quantity) {
  return spellings[static_cast<std::size_t>(quantity)].front();
}

std::optional<Quantity> quantity_named(std::string_view name) {
  std::string plain;
  for (char const letter : split_unit(name).name) {
    if (std::string_view(" \t_-.").find(letter) != std::string_view::npos) continue;
    plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (plain.empty()) return std::nullopt;
  for (std::size_t k = 0; k < quantity_count; ++k) {
    if (std::ranges::count(spellings[k], plain) > 0) return static_cast<Quantity>(k);
  }
  return std::nullopt;
}

bool names_time(std::string_view name) {
  name = split_unit(name).name;
  std::size_t const mark = name.find_first_of("_/ ");
  if (mark != std::string_view::npos && unit_size(name.substr(mark), Dimension::time)) {
    name = name.substr(0, mark);
  }
  // A capital T is more often a temperature.
  return name == "t" || folded(name) == "time";
}

bool names_epoch(std::string_view name) {
  return names_time(name) ||
         is_one_of(bare_name(name), {"epoch", "refepoch", "jd", "jdtdb", "mjd", "step", "timestep",
                                     "frame", "snap", "snapshot", "snapnum"});
}

bool names_nothing_needed(std::string_view name) {
  return names_epoch(name) ||
         is_one_of(bare_name(name),
                   {"name", "label",   "note",  "notes",       "comment",   "class",
                    "kind", "colour",  "color", "index",       "sourceid",  "ax",
                    "ay",   "az",      "phi",   "pot",         "potential", "radius",
                    "rho",  "density", "age",   "metallicity", "period"});
}

Columns::Columns(std::vector<std::string> const& names) : width_(names.size()) {
  column_.fill(width_);
  for (std::size_t column = 0; column < width_; ++column) {
    auto const quantity = quantity_named(names[column]);
    if (!quantity) continue;
    if (has(*quantity)) {
      refuse("columns {} and {} are both {}; give --columns with _ for the one to skip",
             at(*quantity) + 1, column + 1, symbol(*quantity));
    }
    column_[static_cast<std::size_t>(*quantity)] = column;
  }
}

std::string Columns::spelling() const {
  std::vector<std::string_view> symbols(width_, "_");
  for (std::size_t k = 0; k < quantity_count; ++k) {
    if (column_[k] < width_) symbols[column_[k]] = spellings[k].front();
  }
  return fmt::format("{}", fmt::join(symbols, ","));
}

Columns columns_from_option(std::string_view list, bool needs_mass) {
  std::vector<std::string> const names = split_list(list);
  for (std::string const& name : names) {
    if (name != "_" && !quantity_named(name)) {
      refuse(
          "--columns does not know {}; use m, x, y, z, vx, vy, vz, id, eps, type, radius, or _ to "
          "skip",
          in_quotes(name));
    }
  }
  Columns columns(names);
  if (auto const missing = missing_symbols(columns, needs_mass, true); !missing.empty()) {
    refuse("--columns must also name {}{}", fmt::join(missing, ", "), mass_remedy(missing));
  }
  return columns;
}

Columns columns_from_header(std::vector<std::string> names, bool needs_mass,
                            std::vector<std::string>& notes) {
  using enum Quantity;
  rename_galactic_velocities(names);
  std::vector<std::string> unknown;
  for (std::string const& name : names) {
    if (!name.empty() && !quantity_named(name) && !names_time(name))
      unknown.push_back(in_quotes(name));
  }
  Columns columns(names);
  // A column of unknown name might be z, so only a fully known header can be planar.
  if (auto const missing = missing_symbols(columns, needs_mass, unknown.empty());
      !missing.empty()) {
    refuse("the header has no column for {}; name the columns, as in --columns m,x,y,z,vx,vy,vz{}",
           fmt::join(missing, ", "), mass_remedy(missing));
  }
  check_nothing_is_lost(names, columns);
  constexpr std::string_view remedy =
      "convert one, or give --columns to take the numbers as they are";
  check_like_units(headings_of({x, y, z, eps, radius}, names, columns), Dimension::length, remedy);
  check_like_units(headings_of({vx, vy, vz}, names, columns), Dimension::speed, remedy);
  if (!unknown.empty()) {
    notes.push_back(fmt::format("took the columns as {}, skipping {}", columns.spelling(),
                                fmt::join(unknown, ", ")));
  }
  if (!columns.has(z)) notes.emplace_back("there is no z column, so z is 0");
  return columns;
}

std::optional<UnitSystem> units_from_header(std::vector<std::string> const& names,
                                            Columns const& columns) {
  using enum Quantity;
  if (names.size() != columns.width()) return std::nullopt;
  auto const size = [&](std::initializer_list<Quantity> quantities, Dimension dimension) {
    std::set<std::optional<double>> sizes;
    for (std::string const& heading : headings_of(quantities, names, columns)) {
      std::string_view const unit = split_unit(heading).unit;
      if (!unit.empty()) sizes.insert(unit_size(unit, dimension));
    }
    return sizes.size() == 1 ? *sizes.begin() : std::nullopt;
  };
  auto const length = size({x, y, z}, Dimension::length);
  auto const mass = size({m}, Dimension::mass);
  auto const speed = size({vx, vy, vz}, Dimension::speed);
  if (!length || !mass || !speed) return std::nullopt;
  return UnitSystem{*length, *mass, *speed};
}

std::vector<Quantity> quantities_from_option(std::string_view list, std::string_view option) {
  std::vector<Quantity> quantities;
  for (std::string const& name : split_list(list)) {
    auto const quantity = quantity_named(name);
    if (!quantity || quantity == Quantity::radius ||
        std::ranges::count(quantities, *quantity) > 0) {
      refuse(
          "{} cannot have {} there; name each of m, x, y, z, vx, vy, vz, id, type and eps at most "
          "once",
          option, in_quotes(name));
    }
    quantities.push_back(*quantity);
  }
  return quantities;
}

std::vector<Columns> known_layouts(std::size_t width) {
  std::vector<Columns> layouts;
  for (char const* layout : {"m,x,y,z", "x,y,z,m", "m,x,y,z,vx,vy,vz", "x,y,z,vx,vy,vz,m",
                             "id,m,x,y,z,vx,vy,vz", "m,x,y,z,vx,vy,vz,id"}) {
    if (auto const names = split_list(layout); names.size() == width) layouts.emplace_back(names);
  }
  return layouts;
}

}  // namespace infall::io
