#include "io/fields/path_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/refuse.hpp"
#include "io/table/column_units.hpp"
#include "io/table/columns.hpp"

namespace infall::io {
namespace {

/// With its unit after any mark. A path has no temperature for a capital T to be.
NameAndUnit time_heading(std::string_view heading) {
  NameAndUnit found = split_unit(heading);
  std::size_t const mark = found.name.find_first_of("_/ ");
  if (found.unit.empty() && mark != std::string_view::npos) {
    found = {found.name.substr(0, mark), found.name.substr(mark + 1)};
  }
  return folded(found.name) == "t" || folded(found.name) == "time" ? found : NameAndUnit{};
}

struct PathColumns {
  std::vector<std::size_t> places;  ///< Of t, x, y, z and perhaps the velocity.
  std::optional<std::size_t> mass{};
};

PathColumns columns_of_path(Table const& table, std::array<std::string, 7>& units) {
  std::vector<std::string> const names = table.header();
  if (names.empty()) {
    if (table.width() != 4 && table.width() != 7) {
      refuse("there are {} columns and no header; give t x y z, or t x y z vx vy vz",
             table.width());
    }
    PathColumns all{std::vector<std::size_t>(table.width())};
    std::iota(all.places.begin(), all.places.end(), 0);
    return all;
  }
  if (names.size() != table.width()) {
    refuse("the header names {} columns, but the rows have {}", names.size(), table.width());
  }
  auto const is_time = [](std::string const& name) { return !time_heading(name).name.empty(); };
  if (std::ranges::count_if(names, is_time) != 1) {
    refuse("the header needs one column called t or time");
  }
  auto const time = std::ranges::find_if(names, is_time);
  PathColumns found{{static_cast<std::size_t>(time - names.begin())}};
  units[0] = time_heading(*time).unit;

  using enum Quantity;
  Columns const columns(names);
  if (columns.has(m)) found.mass = columns.at(m);
  for (auto const& axes : {std::array{x, y, z}, std::array{vx, vy, vz}}) {
    if (axes[0] == vx && !columns.has(vx) && !columns.has(vy) && !columns.has(vz)) break;
    std::string_view shared;
    for (Quantity const axis : axes) {
      if (!columns.has(axis)) refuse("the header has no column for {}", symbol(axis));
      if (shared.empty()) shared = split_unit(names[columns.at(axis)]).unit;
    }
    for (Quantity const axis : axes) {
      std::string_view const own = split_unit(names[columns.at(axis)]).unit;
      units.at(found.places.size()) = own.empty() ? shared : own;
      found.places.push_back(columns.at(axis));
    }
  }
  return found;
}

}  // namespace

PathTable read_path(Table& table) {
  if (table.own_rows() > max_path_rows) {
    refuse("a path may have up to {} rows, not {}; thin it out", max_path_rows, table.own_rows());
  }
  PathTable path;
  PathColumns const columns = columns_of_path(table, path.units);
  path.has_velocities = columns.places.size() == 7;
  std::optional<double> mass;
  for (table.rewind(); table.next();) {
    std::array<double, 7>& row = path.rows.emplace_back();
    for (std::size_t k = 0; k < columns.places.size(); ++k) {
      row.at(k) = table.number(columns.places[k]);
      if (!std::isfinite(row.at(k))) refuse("{} has a value that is not finite", table.where());
    }
    if (!columns.mass) continue;
    double const own = table.number(*columns.mass);
    if (own == std::exchange(mass, own).value_or(own)) continue;
    refuse("the mass changes in {}, but a path only moves a field; give growth-times for that",
           table.where());
  }
  table.finish({});

  // An orbit that was followed both ways from one time has that row twice.
  std::ranges::sort(path.rows);
  path.rows.erase(std::unique(path.rows.begin(), path.rows.end()), path.rows.end());
  auto const twin =
      std::ranges::adjacent_find(path.rows, {}, [](auto const& row) { return row[0]; });
  if (twin != path.rows.end()) refuse("t = {} has two rows that differ; keep one", twin->front());
  if (path.rows.size() < 2) refuse("a path needs at least two rows of t x y z");
  return path;
}

}  // namespace infall::io
