#include "setup/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "core/arrays/validate.hpp"
#include "core/ranks/place.hpp"
#include "dynamics/integrators.hpp"
#include "io/expansion.hpp"
#include "io/particles/column_fields.hpp"
#include "io/refuse.hpp"
#include "io/units.hpp"
#include "setup/gravity.hpp"
#include "setup/start/cosmology.hpp"
#include "setup/start/softening.hpp"
#include "setup/start/virial_check.hpp"
#include "setup/values/in_force.hpp"

namespace infall::setup {
namespace {

std::optional<Cosmology> cosmology_of(SimulationSettings const& settings) {
  if (!settings.is_comoving()) return std::nullopt;
  Cosmology cosmology{*settings.omega_matter, *settings.omega_lambda, *settings.omega_radiation,
                      *settings.hubble};
  settings.state_dark_energy(cosmology);
  return cosmology;
}

/// Takes the physics that the snapshot states and no option replaces.
void inherit(SimulationSettings& settings, Snapshot const& snapshot, Notes& notes) {
  if (settings.no_inherit) return;
  if (settings.external.empty() && !snapshot.external_fields.empty()) {
    settings.external = snapshot.external_fields;
    notes.add("note: the input's external fields go on acting; --no-inherit leaves them out");
  }
  if (!settings.is_comoving() || settings.physical_softening) return;
  if (!settings.max_physical_softening.empty()) return;
  if (auto const& from = snapshot.physical_softening_from) {
    settings.physical_softening = 1 / *from - 1;
  }
  // A limit goes with the length that the file states beside it.
  for (auto const& [type, length] : snapshot.max_physical_softening) {
    if (settings.softening || settings.type_softening.contains(type)) continue;
    settings.max_physical_softening[type] = length;
  }
}

void check_redshift(char const* option, double redshift) {
  if (redshift <= -1) io::refuse("{} is {}; a redshift must be above -1", option, redshift);
}

void normalise_stepping(SimulationSettings& settings) {
  if (settings.integrator == Integrator::automatic) settings.integrator.reset();
  if (settings.step_criterion == Stepping::automatic) settings.step_criterion.reset();
  if (settings.step_criterion == Stepping::fixed) settings.fixed_step = true;
  if (settings.fixed_step) settings.step_criterion.reset();
}

/// Refuses what the integrator cannot do, and names the first that can.
void check_abilities(SimulationSettings const& settings) {
  auto const require = [&](bool is_given, char const* option, bool IntegratorEntry::* ability) {
    if (!is_given || !settings.integrator || settings.integrator == Integrator::automatic ||
        entry_of(*settings.integrator).*ability)
      return;
    io::refuse("{} needs --integrator {}", option,
               std::ranges::find(integrators, true, ability)->name);
  };
  require(settings.is_comoving(), "--comoving", &IntegratorEntry::can_comove);
  require(settings.fixed_step, "--fixed-step", &IntegratorEntry::takes_stepping);
  require(settings.step_criterion.has_value(), "--step-criterion",
          &IntegratorEntry::takes_stepping);
}

}  // namespace

void normalise_run(RunSettings& settings) {
  if (settings.z_end || !settings.redshifts.empty()) {
    if (settings.comoving == false) io::refuse("--z-end and --redshifts need --comoving");
    settings.comoving = true;
  }
  for (double const redshift : settings.redshifts) check_redshift("--redshifts", redshift);
  if (settings.z_end) {
    if (settings.t_end) io::refuse("--t-end and --z-end both give the end; keep one");
    check_redshift("--z-end", *settings.z_end);
    settings.t_end = 1 / (1 + *std::exchange(settings.z_end, std::nullopt));
  }
  if (settings.snapshot_every && *settings.snapshot_every <= 0) {
    io::refuse("--snapshot-every must be positive, in a backward run too");
  }
  normalise_stepping(settings);
}

void check_simulation(SimulationSettings const& settings) {
  check_redshift("--physical-softening", settings.physical_softening.value_or(0));
  if (settings.dt && *settings.dt <= 0) io::refuse("--dt must be positive, in a backward run too");
  if (settings.little_h && *settings.little_h <= 0) io::refuse("--little-h must be positive");
  if (settings.comoving == false && settings.names_cosmology()) {
    io::refuse("--hubble, --dark-energy and the --omega options need --comoving");
  }
  if (settings.escape_from && !settings.escape_radius) {
    io::refuse("--escape-from needs --escape-radius");
  }
  check_abilities(settings);
  check_gravity(settings);
}

SimulationOptions plan_simulation(SimulationSettings& settings, Snapshot& snapshot,
                                  Communicator const& ranks, Notes& notes,
                                  FieldFunction field_function, std::string_view input_name) {
  Place const place = place_of(snapshot.particles.size(), ranks);
  ranks.together([&] { validate(snapshot.particles, place.first); });
  return plan_validated_simulation(settings, snapshot, ranks, notes, std::move(field_function),
                                   input_name);
}

SimulationOptions plan_validated_simulation(SimulationSettings& settings, Snapshot& snapshot,
                                            Communicator const& ranks, Notes& notes,
                                            FieldFunction field_function,
                                            std::string_view input_name) {
  ranks.together([&] { settle_values(options_of(settings), units_in_force(settings, snapshot)); });
  normalise_stepping(settings);
  if (!settings.comoving && (snapshot.cosmological || settings.names_cosmology())) {
    settings.comoving = true;
  }
  check_simulation(settings);
  if (!snapshot.unsupported_physics.empty()) {
    io::refuse(
        "{} states {}, which Infall cannot simulate; it can still give forces, or convert it",
        input_name, snapshot.unsupported_physics);
  }
  if (!settings.kernel && settings.integrator && !entry_of(*settings.integrator).uses_solver) {
    settings.kernel = Kernel::plummer;
  }
  if (settings.is_comoving() && settings.box.empty()) {
    if (snapshot.cosmological && snapshot.periodic == false) {
      settings.box = {0};
    } else if (snapshot.box) {
      settings.box = sides_of(*snapshot.box);
    }
  }

  if (!settings.units.empty()) snapshot.units_without_h = false;
  bool const is_g_stated =
      settings.gravitational_constant || !settings.units.empty() || snapshot.gravitational_constant;
  settle_gravity(settings, snapshot, ranks, notes);
  inherit(settings, snapshot, notes);
  if (settings.is_comoving()) {
    settle_cosmology(settings, snapshot, ranks, input_name);
  } else if (!is_g_stated && !box_of(settings.box) && settings.external.empty() &&
             !field_function) {
    check_unit_gravity(snapshot.particles, ranks, input_name);
  }
  settle_softening(settings, snapshot, ranks, notes, input_name);
  io::take_column(snapshot.particles, snapshot.fields, radius_column);

  snapshot.time = settings.t_start.value_or(snapshot.time);
  SimulationOptions options = simulation_options(settings, snapshot.time);
  options.field_function = std::move(field_function);
  io::set_cosmological(snapshot, settings.is_comoving());
  return options;
}

std::string settle_method(SimulationSettings& settings, SimulationOptions const& chosen) {
  bool const was_named = settings.integrator.has_value();
  bool const had_steps = settings.fixed_step || settings.step_criterion;
  settings.integrator = chosen.integrator;
  settings.eta = chosen.eta;
  bool const is_leapfrog = chosen.integrator == Integrator::leapfrog;
  if (is_leapfrog && !had_steps) settings.step_criterion = chosen.stepping;
  if (was_named) return {};

  std::string_view reason = "which the other options need";
  if (chosen.integrator == Integrator::hermite4) reason = "chosen for point masses";
  if (chosen.integrator == Integrator::hybrid) reason = "chosen for many point masses";
  if (chosen.integrator == Integrator::hermite6) {
    reason = "chosen for point masses of which one dominates";
  }
  if (is_leapfrog && !had_steps && chosen.stepping != Stepping::dynamical) {
    reason = "chosen with block steps for softened particles";
  }
  return fmt::format("integrator = {}, {}", io::name_of(chosen.integrator), reason);
}

SimulationOptions simulation_options(SimulationSettings const& settings, double start_time) {
  SimulationOptions options{solver_options(settings), settings.dt, start_time};
  options.stepping =
      settings.fixed_step ? Stepping::fixed : settings.step_criterion.value_or(options.stepping);
  options.integrator = settings.integrator.value_or(options.integrator);
  options.eta = settings.eta;
  options.max_energy_error = settings.max_energy_error;
  options.cosmology = cosmology_of(settings);
  if (settings.physical_softening) {
    options.physical_softening_from = 1 / (1 + *settings.physical_softening);
  }
  options.max_physical_softening = settings.max_physical_softening;
  options.external_fields = settings.external;
  options.escape_radius = settings.escape_radius;
  options.escape_centre = settings.escape_from.value_or(options.escape_centre);
  validate(options);
  return options;
}

Snapshot snapshot_of(Simulation const& simulation, SimulationSettings const& settings) {
  Snapshot snapshot = description_of(settings, simulation.time());
  snapshot.particles = simulation.particles();
  snapshot.physical_softening_from = simulation.options().physical_softening_from;
  return snapshot;
}

Snapshot description_of(SimulationSettings const& settings, double time) {
  Snapshot snapshot{.time = time,
                    .cosmological = settings.is_comoving(),
                    .cosmology = cosmology_of(settings),
                    .little_h = settings.little_h,
                    .max_physical_softening = settings.max_physical_softening,
                    .external_fields = settings.external};
  state_gravity(snapshot, settings);
  if (snapshot.cosmology && snapshot.units) {
    double const h = snapshot.cosmology->hubble_constant / io::hubble_constant_in(*snapshot.units);
    snapshot.units_without_h = std::abs(h - 1) > 1e-3;
  }
  return snapshot;
}

}  // namespace infall::setup
