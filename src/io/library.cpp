// The public `load` and `save`.

#include <fmt/ranges.h>

#include <cmath>
#include <infall/snapshot.hpp>

#include "core/arrays/validate.hpp"
#include "io/external_text.hpp"
#include "io/losses.hpp"
#include "io/particles/column_fields.hpp"
#include "io/ranks.hpp"
#include "io/read.hpp"
#include "io/refuse.hpp"
#include "io/write.hpp"

namespace infall {
namespace {

io::Destination destination_of(std::filesystem::path const& path, SaveOptions const& options) {
  auto const format = io::named<io::OutputFormat>(options.format);
  if (!format && !options.format.empty()) {
    io::refuse("there is no format '{}'; give one of {}", options.format,
               fmt::join(io::names<io::OutputFormat>, ", "));
  }
  io::Destination destination{path, format ? *format : io::format_of(path)};
  destination.double_precision = options.double_precision;
  if (options.columns.empty()) return destination;
  if (!io::is_table(destination.format)) io::refuse("columns are for .npy, .csv and .txt only");
  destination.columns = io::quantities_from_option(options.columns, "--columns");
  if (destination.columns.empty()) io::refuse("--columns needs a column, as in x,y,z");
  return destination;
}

void check_description(Snapshot const& snapshot) {
  if (!std::isfinite(snapshot.time)) io::refuse("the time is {}; give a finite one", snapshot.time);
  validate(SolverOptions{.gravitational_constant = snapshot.gravitational_constant.value_or(1)});
  for (double const side : snapshot.box.value_or(Vector3{1, 1, 1})) {
    if (!(side > 0 && std::isfinite(side)))
      io::refuse("the box has a side of {}; give positive lengths", side);
  }
  for (auto const& [type, limit] : snapshot.max_physical_softening) {
    if (type >= 0 && type <= 255 && limit > 0 && std::isfinite(limit)) continue;
    io::refuse(
        "type {} has a largest physical softening of {}; give types from 0 to 255, and positive "
        "lengths",
        type, limit);
  }
  // What cannot be read back must not be written.
  io::parse_externals(io::text_of(snapshot.external_fields), "an external field");
}

/// Writers count on every rank that has particles having the same columns.
void fill_columns(Particles& particles, std::uint64_t first_row, Communicator const& ranks) {
  if (ranks.any(!particles.velocities.empty())) particles.velocities.resize(particles.size());
  if (ranks.any(!particles.softenings.empty())) particles.softenings.resize(particles.size());
  if (ranks.any(!particles.types.empty())) particles.types.resize(particles.size(), 1);
  if (ranks.any(!particles.ids.empty()) && particles.ids.empty()) {
    particles.ids.resize(particles.size());
    std::iota(particles.ids.begin(), particles.ids.end(), first_row);
  }
}

}  // namespace

Snapshot load(std::filesystem::path const& path, LoadOptions const& options,
              Communicator const& ranks) {
  if (options.mass.value_or(0) < 0) io::refuse("--mass must not be negative");
  return io::read_snapshot(path, options.columns, ranks,
                           {.mass = options.mass, .with_fields = false});
}

std::vector<std::string> save(std::filesystem::path const& path, Snapshot const& snapshot,
                              SaveOptions const& options, Communicator const& ranks) {
  io::Destination destination = destination_of(path, options);
  std::size_t const count = snapshot.particles.size();
  std::uint64_t const first_row = place_of(count, ranks).first;
  bool const has_forces = ranks.any(!snapshot.forces.empty());
  Snapshot written;
  ranks.together([&] {
    check_description(snapshot);
    validate(snapshot.particles, first_row);
    if (has_forces && snapshot.forces.size() != count)
      io::refuse("there are {} positions but {} forces", count, snapshot.forces.size());
    written = snapshot;
  });
  // What is written must not depend on the kind of file that the particles once came from.
  written.format.clear();
  fill_columns(written.particles, first_row, ranks);
  io::add_columns(written.particles, written.fields, ranks);
  if (options.columns.empty()) io::add_own_columns(destination, written.particles, ranks);
  io::write_snapshot(destination, written, ranks);
  return io::losses(destination, written, ranks);
}

SolverOptions solver_options_for(Snapshot const& snapshot) {
  SolverOptions options;
  options.gravitational_constant =
      snapshot.gravitational_constant.value_or(options.gravitational_constant);
  options.kernel = snapshot.kernel.value_or(options.kernel);
  options.pair_softening = snapshot.pair_softening.value_or(options.pair_softening);
  if (snapshot.periodic.value_or(snapshot.cosmological)) options.box = snapshot.box;
  return options;
}

}  // namespace infall
