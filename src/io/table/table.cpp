#include "io/table/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <infall/simulation.hpp>

#include "io/file/input_file.hpp"
#include "io/particles/column_fields.hpp"
#include "io/refuse.hpp"
#include "io/table/columns.hpp"
#include "io/table/row_checks.hpp"
#include "io/units.hpp"

namespace infall::io {
namespace {

bool is_whole(double value) { return std::floor(value) == value; }

/// A known layout, on trial against the rows.
struct Candidate {
  Columns columns;
  bool has_mass = false;
  std::string objection{};

  void try_row(Table& table) {
    if (!objection.empty()) return;
    double const mass = table.number(columns.at(Quantity::m));
    has_mass = has_mass || mass != 0;
    if (mass < 0) {
      objection = "a negative mass in " + table.where();
    } else if (columns.has(Quantity::id) && !is_whole(table.number(columns.at(Quantity::id)))) {
      objection = "a fractional id in " + table.where();
    }
  }
};

Columns infer_columns(Table& table, Communicator const& ranks) {
  // With one layout left after this many rows, reading the table checks the rest.
  constexpr std::uint64_t convincing_rows = 4096;
  std::vector<Candidate> candidates;
  for (Columns const& layout : known_layouts(table.width())) candidates.push_back({layout});
  if (table.width() == 3 || table.width() == 6) {
    refuse(
        "{} columns are no known layout with masses; give --mass if they are x y z{}, or --columns",
        table.width(), table.width() == 6 ? " vx vy vz" : "");
  }
  if (candidates.empty()) {
    refuse("no known layout has {} columns; name them, as in --columns m,x,y,z,vx,vy,vz",
           table.width());
  }

  auto const fits = [](Candidate const& candidate) { return candidate.objection.empty(); };
  std::uint64_t rows = 0;
  ranks.together([&] {
    for (table.rewind(); table.next();) {
      for (Candidate& candidate : candidates) candidate.try_row(table);
      if (++rows % convincing_rows != 0) continue;
      auto const left = std::ranges::count_if(candidates, fits);
      if (left == 0 || (left == 1 && std::ranges::find_if(candidates, fits)->has_mass)) break;
    }
  });
  if (!ranks.any(rows > 0)) return candidates.front().columns;

  std::vector<std::string> fitting;
  std::vector<std::string> objections;
  for (Candidate& candidate : candidates) {
    candidate.objection = first_text(candidate.objection, ranks);
    candidate.has_mass = ranks.any(candidate.has_mass);
    if (fits(candidate) && !candidate.has_mass) candidate.objection = "no mass at all";
    if (fits(candidate)) fitting.push_back(candidate.columns.spelling());
    objections.push_back(candidate.columns.spelling() + " gives " + candidate.objection);
  }
  if (fitting.empty()) {
    refuse("no known layout fits: {}\nMend the row, or name the columns with --columns.",
           fmt::join(objections, "; "));
  }
  if (fitting.size() > 1) {
    refuse("the layout is ambiguous; choose --columns {}", fmt::join(fitting, " or --columns "));
  }
  return std::ranges::find_if(candidates, fits)->columns;
}

Columns choose_columns(Table& table, std::string_view given, bool needs_mass,
                       std::vector<std::string>& notes, Communicator const& ranks) {
  if (!given.empty()) {
    Columns columns = columns_from_option(given, needs_mass);
    if (columns.width() != table.width()) {
      refuse("--columns names {} columns, but the table has {}; write _ for each one to skip",
             columns.width(), table.width());
    }
    return columns;
  }
  std::vector<std::string> const header = table.header();
  if (header.empty()) {
    bool const is_bare = !needs_mass && (table.width() == 3 || table.width() == 6);
    Columns columns =
        is_bare ? columns_from_option(table.width() == 3 ? "x,y,z" : "x,y,z,vx,vy,vz", false)
                : infer_columns(table, ranks);
    notes.push_back("there is no header; took the columns as " + columns.spelling());
    return columns;
  }
  if (header.size() != table.width()) {
    refuse("the header has {} names, but the rows have {} columns; name them with --columns",
           header.size(), table.width());
  }
  return columns_from_header(header, needs_mass, notes);
}

[[noreturn]] void refuse_value(Table const& table, Columns const& columns, Quantity quantity,
                               double value) {
  if (!std::isfinite(value)) {
    refuse("{}: {} is {}, and must be finite", table.where(), symbol(quantity), value);
  }
  refuse("{}: {} is {}, and must not be negative (the columns are read as {})", table.where(),
         symbol(quantity), value, columns.spelling());
}

/// The present row's value of `quantity`, which is 0 if the table has no such column.
inline double finite_value(Table& table, Columns const& columns, Quantity quantity) {
  if (!columns.has(quantity)) return 0;
  double const value = table.number(columns.at(quantity));
  if (!std::isfinite(value)) refuse_value(table, columns, quantity, value);
  return value;
}

double size_value(Table& table, Columns const& columns, Quantity quantity) {
  double const value = finite_value(table, columns, quantity);
  if (value < 0) refuse_value(table, columns, quantity, value);
  return value;
}

Vector3 position(Table& table, Columns const& columns) {
  return {finite_value(table, columns, Quantity::x), finite_value(table, columns, Quantity::y),
          finite_value(table, columns, Quantity::z)};
}

Vector3 velocity(Table& table, Columns const& columns) {
  return {finite_value(table, columns, Quantity::vx), finite_value(table, columns, Quantity::vy),
          finite_value(table, columns, Quantity::vz)};
}

/// Unset for a negative id, which NBabel's files use for "none".
std::optional<std::uint64_t> id(Table& table, Columns const& columns) {
  if (auto const exact = table.integer(columns.at(Quantity::id))) return exact;
  double const value = finite_value(table, columns, Quantity::id);
  if (!is_whole(value) || value >= 0x1p64) {
    refuse("{}: the id {} is not a whole number under 2^64; check --columns {}", table.where(),
           value, columns.spelling());
  }
  if (value < 0) return std::nullopt;
  return static_cast<std::uint64_t>(value);
}

/// Unset unless it is a whole number from 0 to 255. A header's "type" may well be a word.
std::optional<std::uint8_t> particle_type(Table& table, std::size_t column, bool was_asked_for) {
  if (auto const exact = table.integer(column); exact && *exact < 256) return *exact;
  double const value =
      was_asked_for ? table.number(column) : table.number_if_any(column).value_or(-1);
  if (is_whole(value) && value >= 0 && value <= 255) return static_cast<std::uint8_t>(value);
  if (!was_asked_for) return std::nullopt;
  refuse("{}: the type {} is not a whole number from 0 to 255", table.where(), value);
}

/// The first rows whose id and whose type cannot be used. Empty if there is none.
struct UnusableRows {
  std::string id, type;
};

UnusableRows read_rows(Table& table, Columns const& columns, bool were_given,
                       Particles& particles) {
  check_particle_count(table.own_rows());
  bool const moving = columns.has(Quantity::vx);
  bool const softened = columns.has(Quantity::eps);
  bool const numbered = columns.has(Quantity::id);
  bool const typed = columns.has(Quantity::type);
  reserve_rows(table.own_rows(), particles.positions, particles.masses);
  if (moving) reserve_rows(table.own_rows(), particles.velocities);
  if (softened) reserve_rows(table.own_rows(), particles.softenings);
  if (numbered) reserve_rows(table.own_rows(), particles.ids);

  std::vector<double>* const radii =
      columns.has(Quantity::radius) ? &particles.columns[radius_column] : nullptr;

  UnusableRows unusable;
  auto const keep = [&](auto const& value, auto& column, std::string& first_unusable) {
    if (value) return column.push_back(*value);
    first_unusable = table.where();
  };
  for (table.rewind(); table.next();) {
    particles.masses.push_back(size_value(table, columns, Quantity::m));
    push_vector(particles.positions, position(table, columns));
    if (moving) push_vector(particles.velocities, velocity(table, columns));
    if (softened) particles.softenings.push_back(size_value(table, columns, Quantity::eps));
    if (radii != nullptr) radii->push_back(size_value(table, columns, Quantity::radius));
    if (numbered && unusable.id.empty()) keep(id(table, columns), particles.ids, unusable.id);
    if (typed && unusable.type.empty()) {
      keep(particle_type(table, columns.at(Quantity::type), were_given), particles.types,
           unusable.type);
    }
  }
  return unusable;
}

/// `--columns` vouches for the rows belonging together, and for what each column is.
void check_rows(Table& table, bool were_given, ReadOptions const& options, Snapshot& snapshot,
                Communicator const& ranks) {
  snapshot.time = read_epoch(table, were_given, ranks).value_or(0);
  if (were_given) return;
  check_ids_do_not_repeat(snapshot.particles, snapshot.columns, ranks);
  if (table.header().empty() && !options.mass) {
    check_masses_are_not_ids(snapshot.particles, snapshot.columns, ranks);
  }
}

}  // namespace

Snapshot read_particles(Table& table, std::string_view given_columns, ReadOptions const& options,
                        Communicator const& ranks) {
  Snapshot snapshot;
  Columns columns = choose_columns(table, given_columns, !options.mass, snapshot.notes, ranks);
  UnusableRows const unusable = together(
      ranks, [&] { return read_rows(table, columns, !given_columns.empty(), snapshot.particles); });
  if (std::string const row = first_text(unusable.id, ranks); !row.empty()) {
    snapshot.particles.ids = std::vector<std::uint64_t>();
    snapshot.notes.push_back(row + " has a negative id, so rows are numbered from 0");
  }
  if (std::string const row = first_text(unusable.type, ranks); !row.empty()) {
    snapshot.particles.types.clear();
    columns.skip(Quantity::type);
    snapshot.notes.push_back(row + " has a type that is not from 0 to 255, so all are type 1");
  }
  add_columns(snapshot.particles, snapshot.fields, ranks);
  snapshot.particles.columns.clear();
  snapshot.columns = columns.spelling();
  table.finish(ranks);
  check_rows(table, !given_columns.empty(), options, snapshot, ranks);
  snapshot.units = units_from_header(table.header(), columns);
  if (snapshot.units) snapshot.gravitational_constant = gravitational_constant_in(*snapshot.units);
  table.describe(snapshot, ranks);
  return snapshot;
}

std::vector<Vector3> read_positions(Table& table, Communicator const& ranks) {
  std::vector<std::string> names = table.header();
  if (names.empty()) names = {"x", "y", "z"};
  Columns const columns(names);
  if (names.size() != table.width() || !columns.has(Quantity::x) || !columns.has(Quantity::y) ||
      !columns.has(Quantity::z)) {
    refuse("points need just the three columns x y z, or a header that names those among others");
  }
  std::vector<Vector3> points;
  ranks.together([&] {
    check_particle_count(table.own_rows());
    reserve_rows(table.own_rows(), points);
    for (table.rewind(); table.next();) push_vector(points, position(table, columns));
  });
  table.finish(ranks);
  return points;
}

}  // namespace infall::io
