#include "io/table/columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

/// By quantity: its symbol, then its other names without case or punctuation.
constexpr std::array<std::array<std::string_view, 7>, quantity_count> spellings{{
    {"m", "mass", "masses"},
    {"x", "posx", "xpos", "positionx", "xposition", "rx"},
    {"y", "posy", "ypos", "positiony", "yposition", "ry"},
    {"z", "posz", "zpos", "positionz", "zposition", "rz"},
    {"vx", "velx", "xvel", "velocityx", "xvelocity"},
    {"vy", "vely", "yvel", "velocityy", "yvelocity"},
    {"vz", "velz", "zvel", "velocityz", "zvelocity"},
    {"id", "ids", "iord", "particleid", "particleids"},
    {"eps", "soft", "softening", "softenings"},
    {"type", "parttype", "particletype"},
}};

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

char const* mass_remedy(std::vector<std::string_view> const& missing) {
  return missing.size() == 1 && missing.front() == "m" ? ", or give --mass" : "";
}

}  // namespace

std::string_view symbol(Quantity quantity) {
  return spellings[static_cast<std::size_t>(quantity)].front();
}

std::optional<Quantity> quantity_named(std::string_view name) {
  std::string plain;
  for (char const letter : name.substr(0, name.find_first_of("[("))) {
    if (std::string_view(" \t_-.").find(letter) != std::string_view::npos) continue;
    plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (plain.empty()) return std::nullopt;
  for (std::size_t k = 0; k < quantity_count; ++k) {
    if (std::ranges::count(spellings[k], plain) > 0) return static_cast<Quantity>(k);
  }
  return std::nullopt;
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
      refuse("--columns does not know {}; use m, x, y, z, vx, vy, vz, id, eps, type, or _ to skip",
             in_quotes(name));
    }
  }
  Columns columns(names);
  if (auto const missing = missing_symbols(columns, needs_mass, true); !missing.empty()) {
    refuse("--columns must also name {}{}", fmt::join(missing, ", "), mass_remedy(missing));
  }
  return columns;
}

Columns columns_from_header(std::vector<std::string> const& names, bool needs_mass,
                            std::vector<std::string>& notes) {
  std::vector<std::string> unknown;
  for (std::string const& name : names) {
    if (!name.empty() && !quantity_named(name)) unknown.push_back(in_quotes(name));
  }
  Columns columns(names);
  // A column of unknown name might be z, so only a fully known header can be planar.
  if (auto const missing = missing_symbols(columns, needs_mass, unknown.empty());
      !missing.empty()) {
    refuse("the header has no column for {}; name the columns, as in --columns m,x,y,z,vx,vy,vz{}",
           fmt::join(missing, ", "), mass_remedy(missing));
  }
  if (!unknown.empty()) {
    notes.push_back(fmt::format("took the columns as {}, skipping {}", columns.spelling(),
                                fmt::join(unknown, ", ")));
  }
  if (!columns.has(Quantity::z)) notes.emplace_back("there is no z column, so z is 0");
  return columns;
}

std::vector<Quantity> quantities_from_option(std::string_view list, std::string_view option) {
  std::vector<Quantity> quantities;
  for (std::string const& name : split_list(list)) {
    auto const quantity = quantity_named(name);
    if (!quantity || std::ranges::count(quantities, *quantity) > 0) {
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
