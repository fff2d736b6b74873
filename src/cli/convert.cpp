#include <fmt/ranges.h>

#include <cmath>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/join_units.hpp"
#include "cli/log.hpp"
#include "core/arrays/validate.hpp"
#include "io/particles/edit.hpp"
#include "io/particles/join.hpp"
#include "io/particles/rescale.hpp"
#include "io/ranks.hpp"
#include "io/read.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/gravity.hpp"
#include "setup/units.hpp"
#include "setup/values/in_force.hpp"

namespace infall::cli {
namespace {

/// The options of `convert`, checked before the time that a large file takes.
struct Conversion {
  std::vector<int> types;
  std::optional<Vector3> rotation, shift, boost;
  std::vector<std::string> joined;
};

std::optional<Vector3> three_numbers(std::vector<double> const& values, char const* option) {
  if (values.empty()) return std::nullopt;
  if (values.size() != 3) io::refuse("{} needs three numbers with commas, as in 10,0,-2", option);
  return Vector3{values[0], values[1], values[2]};
}

Conversion plan_conversion(setup::ConvertSettings const& settings) {
  setup::solver_options(settings);  // Checks -G, --softening and --box.
  Conversion plan{.types = {},
                  .rotation = three_numbers(settings.rotation, "--rotate"),
                  .shift = three_numbers(settings.shift, "--shift"),
                  .boost = three_numbers(settings.boost, "--boost"),
                  .joined = {}};
  if (!settings.units.empty()) setup::units_called(settings.units);
  if (!settings.new_units.empty() && !setup::units_called(settings.new_units).in_cgs) {
    io::refuse("--to-units needs physical units; give a name such as pc-msun-kms, or L,M,V");
  }
  if (settings.omega_matter.value_or(1) <= 0 || settings.little_h.value_or(1) <= 0) {
    io::refuse("--omega-matter and --little-h must be positive");
  }
  for (double const type : settings.kept_types) {
    if (type < 0 || type > 255 || std::floor(type) != type) {
      io::refuse("--types needs whole numbers from 0 to 255, not {}", type);
    }
    plan.types.push_back(static_cast<int>(type));
  }
  if (std::error_code ignored; std::filesystem::exists(settings.joined_files, ignored)) {
    plan.joined = {settings.joined_files};
  } else if (!settings.joined_files.empty()) {
    std::vector<std::string_view> names;
    io::split_fields(settings.joined_files, ',', names);
    plan.joined.assign(names.begin(), names.end());
  }
  return plan;
}

void restate_cosmology(Snapshot& snapshot, setup::ConvertSettings const& settings) {
  if (settings.little_h) io::state_little_h(snapshot, *settings.little_h);
  auto& cosmology = snapshot.cosmology;
  if (settings.omega_matter && !cosmology) cosmology = {.omega_lambda = 1 - *settings.omega_matter};
  if (!cosmology) {
    if (settings.omega_lambda) io::refuse("--omega-lambda needs --omega-matter");
    if (!settings.dark_energy.empty()) io::refuse("--dark-energy needs --omega-matter");
    return;
  }
  cosmology->omega_matter = settings.omega_matter.value_or(cosmology->omega_matter);
  cosmology->omega_lambda = settings.omega_lambda.value_or(cosmology->omega_lambda);
  settings.state_dark_energy(*cosmology);
  if (cosmology->hubble_constant == 0 || !settings.units.empty())
    io::derive_hubble_constant(snapshot);
}

/// What the user says of the input, in place of what it says itself.
void restate(Snapshot& snapshot, setup::ConvertSettings const& settings) {
  if (settings.stated_time) snapshot.time = *settings.stated_time;
  if (settings.read_as_cosmological) io::set_cosmological(snapshot, true);
  setup::restate_units(snapshot, settings);
  restate_cosmology(snapshot, settings);
  if (!settings.box.empty()) {
    snapshot.box = setup::box_of(settings.box);
    snapshot.periodic = snapshot.box.has_value();
  }
  if (settings.softening) {
    snapshot.particles.softenings.assign(snapshot.particles.size(), *settings.softening);
    snapshot.is_collisionless = false;
    snapshot.max_physical_softening.clear();
  }
}

void move_particles(Snapshot& snapshot, setup::ConvertSettings const& settings,
                    Conversion const& plan, Communicator const& ranks) {
  Particles& particles = snapshot.particles;
  if (!plan.types.empty()) {
    for (int const type : plan.types) {
      if (ranks.any(std::ranges::count(particles.types, type) > 0)) continue;
      log_line("note: --types names type {}, but no particle has it", type);
    }
    io::select_types(snapshot, plan.types);
    if (!ranks.any(particles.size() > 0)) {
      io::refuse("--types leaves no particle; `infall info` lists the input's types");
    }
  }
  if (settings.recentre) {
    auto const [position, velocity] = io::centre_of_mass(particles, ranks);
    log_line("the centre of mass was at {:.9g}, moving at {:.9g}", fmt::join(position, ","),
             fmt::join(velocity, ","));
    io::translate(particles.positions, {-position[0], -position[1], -position[2]});
    io::translate(particles.velocities, {-velocity[0], -velocity[1], -velocity[2]});
  }
  if (plan.rotation) {
    io::rotate(particles, *plan.rotation);
    for (ExtraField const& field : snapshot.fields) {
      if (field.columns == 3)
        log_line("note: {} of type {} is not rotated", field.name, field.type);
    }
  }
  if (plan.shift) io::translate(particles.positions, *plan.shift);
  if (plan.boost) io::translate(particles.velocities, *plan.boost);
}

/// Returns the snapshot ready to be edited.
Snapshot read_whole(setup::FileSettings const& settings, Communicator const& ranks) {
  Snapshot snapshot = read_input(settings, ranks);
  if (!snapshot.skipped.empty()) {
    log_line("note: {}: not carried over: {}", settings.input, fmt::join(snapshot.skipped, ", "));
  }
  io::make_explicit(snapshot, ranks);
  return snapshot;
}

void join_file(Snapshot& snapshot, std::string const& path, setup::ConvertSettings const& settings,
               Communicator const& ranks) {
  setup::FileSettings plain;
  plain.input = path;
  plain.output = settings.output;
  Snapshot other = read_whole(plain, ranks);
  try {
    if (settings.read_as_cosmological) io::set_cosmological(other, true);
    if (!other.gravitational_constant) restate_units(other, settings);
    check_both_state_units(snapshot, other, ranks);
    for (std::string const& note : io::join(snapshot, std::move(other), ranks)) {
      log_line("note: {}: {}", path, note);
    }
  } catch (InputError const& error) {
    io::refuse("cannot join {}: {}", path, error.what());
  }
}

/// Gives the options' values their numbers, in the units that the input is said to have.
void settle_conversion(setup::ConvertSettings& settings, Snapshot const& snapshot) {
  setup::UnitsInForce units = setup::units_in_force(settings, snapshot);
  if (settings.read_as_cosmological && !snapshot.cosmological) {
    units.are_over_h = units.times_are_expansion = true;
  }
  if (settings.little_h) units.little_h = settings.little_h;
  setup::settle_values(setup::options_of(settings), units);
}

void change_units(Snapshot& snapshot, std::string const& name) {
  if (!snapshot.units) {
    io::refuse("--to-units needs the input's units, which it does not state; give --units too");
  }
  UnitSystem const units = *setup::units_called(name).in_cgs;
  for (std::string const& field :
       io::rescale(snapshot, setup::factors_between(*snapshot.units, units))) {
    log_line("note: {} is not rescaled, since its units are not known", field);
  }
  snapshot.units = units;
}

/// Tipsy's box is about the origin, and the others' start there.
void fit_box(Snapshot& snapshot, setup::ConvertSettings const& settings, io::OutputFormat format) {
  if (settings.wrap && !snapshot.box) io::refuse("--wrap needs a box; give its side with --box");
  if (!snapshot.box) return;
  bool const to_tipsy = format == io::OutputFormat::tipsy;
  if (settings.wrap) {
    auto const [x, y, z] = *snapshot.box;
    io::wrap(snapshot.particles.positions, to_tipsy ? Vector3{-x / 2, -y / 2, -z / 2} : Vector3{},
             *snapshot.box);
  } else if (!io::is_table(format) && to_tipsy != (snapshot.format == "tipsy")) {
    log_line(
        "note: positions are kept, though the output's format has its box from {}; --wrap moves "
        "them there",
        to_tipsy ? "-L/2 to L/2" : "0 to L");
  }
}

io::Destination conversion_destination(setup::ConvertSettings const& settings,
                                       Conversion const& plan) {
  if (settings.output.empty()) io::refuse("name the input and the output: infall convert IN OUT");
  io::Destination destination = checked_destination(settings, plan.joined);
  destination.double_precision = settings.double_output;
  if (!settings.output_columns.empty()) {
    if (!io::is_table(destination.format))
      io::refuse("--output-columns is for .npy, .csv and .txt");
    destination.columns = io::quantities_from_option(settings.output_columns, "--output-columns");
    if (destination.columns.empty()) io::refuse("--output-columns needs a column, as in x,y,z");
  }
  destination.provenance = setup::settings_in_force(settings);
  return destination;
}

}  // namespace

Report convert_command(setup::ConvertSettings settings) {
  Communicator const& ranks = Communicator::world();
  Conversion plan = plan_conversion(settings);
  io::Destination destination = conversion_destination(settings, plan);

  Snapshot snapshot = read_whole(settings, ranks);
  settle_conversion(settings, snapshot);
  plan = plan_conversion(settings);
  restate(snapshot, settings);
  move_particles(snapshot, settings, plan, ranks);
  for (std::string const& path : plan.joined) join_file(snapshot, path, settings, ranks);
  if (!settings.new_units.empty()) change_units(snapshot, settings.new_units);
  Place const place = place_of(snapshot.particles.size(), ranks);
  ranks.together([&] { validate(snapshot.particles, place.first); });
  fit_box(snapshot, settings, destination.format);

  if (settings.output_columns.empty()) io::add_own_columns(destination, snapshot.particles, ranks);
  io::write_snapshot(destination, snapshot, ranks);
  std::vector<std::string> const lost = log_losses(destination, snapshot);
  if (snapshot.format == "tipsy" && destination.format != io::OutputFormat::tipsy &&
      !snapshot.cosmological && snapshot.time > 0 && snapshot.time < 1) {
    log_line(
        "note: velocities are kept as stored; if the time {} is an expansion factor, give "
        "--cosmological",
        snapshot.time);
  }

  Report report;
  report.add("count", place.total);
  report.add("input_format", snapshot.format);
  report.add("format", io::name_of(destination.format));
  report.add("output", settings.output);
  if (!lost.empty()) report.add("not_held", fmt::format("{}", fmt::join(lost, "; ")));
  return report;
}

}  // namespace infall::cli
