#include "setup/simulation.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "dynamics/integrators.hpp"
#include "gravity/options.hpp"
#include "io/expansion.hpp"
#include "io/refuse.hpp"
#include "io/units.hpp"
#include "setup/gravity.hpp"
#include "setup/units.hpp"

namespace infall::setup {
namespace {

std::optional<Cosmology> cosmology_of(SimulationSettings const& settings) {
  if (!settings.comoving) return std::nullopt;
  return Cosmology{*settings.omega_matter, *settings.omega_lambda, *settings.omega_radiation,
                   *settings.hubble};
}

bool is_softened(Particles const& share, SimulationSettings const& settings,
                 Communicator const& ranks) {
  SolverOptions const options = solver_options(settings);
  bool is_here = false;
  for (std::size_t row = 0; row < share.size() && !is_here; ++row) {
    is_here = softening_in_force(share, options, row) > 0;
  }
  return ranks.any(is_here);
}

void settle_stepping(SimulationSettings& settings, Particles const& share,
                     Communicator const& ranks) {
  if (settings.fixed_step || settings.step_criterion) return;
  if (!entry_of(*settings.integrator).uses_solver) return;
  if (is_softened(share, settings, ranks)) {
    settings.step_criterion = Stepping::acceleration;
  } else if (settings.eta) {
    settings.step_criterion = Stepping::dynamical;
  } else {
    settings.fixed_step = true;
  }
}

/// Omega_m H0^2, as the particles' mean density has it. Unset with open boundaries.
std::optional<double> matter_term(SimulationSettings const& settings, Particles const& share,
                                  Communicator const& ranks) {
  std::optional<Vector3> const box = box_of(settings.box);
  if (!box) return std::nullopt;
  double const mass = ranks.sum(std::reduce(share.masses.begin(), share.masses.end()));
  auto const [x, y, z] = *box;
  return 8 * std::numbers::pi / 3 * *settings.gravitational_constant * mass / x / y / z;
}

void settle_cosmology(SimulationSettings& settings, Snapshot const& snapshot,
                      Communicator const& ranks, Notes& notes, std::string_view input_name) {
  if (auto const& stated = snapshot.cosmology) {
    settings.omega_matter = settings.omega_matter.value_or(stated->omega_matter);
    settings.omega_lambda = settings.omega_lambda.value_or(stated->omega_lambda);
    settings.omega_radiation = settings.omega_radiation.value_or(stated->omega_radiation);
    if (!settings.hubble && stated->hubble_constant > 0) settings.hubble = stated->hubble_constant;
  }
  if (!settings.hubble && !settings.units.empty()) {
    auto const units = units_called(settings.units).in_cgs;
    if (units) settings.hubble = io::hubble_constant_in(*units);
  }
  if (!settings.little_h) settings.little_h = snapshot.little_h;

  // Only in Tipsy files is G = 1 the rule, so that the density gives H0.
  std::optional<double> const matter = matter_term(settings, snapshot.particles, ranks);
  bool const density_tells = snapshot.format == "tipsy" && (matter || settings.box.empty());
  std::vector<std::string_view> missing;
  if (settings.box.empty()) missing.emplace_back("--box");
  if (!settings.omega_matter) missing.emplace_back("--omega-matter");
  if (!settings.hubble && !density_tells) missing.emplace_back("--units or --hubble");
  if (!missing.empty()) {
    io::refuse("a comoving run needs what {} does not state; give {}", input_name,
               fmt::join(missing, ", and "));
  }

  double const omega = *settings.omega_matter;
  if (omega <= 0) io::refuse("--omega-matter is {}; give a positive number", omega);
  settings.omega_radiation = settings.omega_radiation.value_or(0);
  settings.omega_lambda = settings.omega_lambda.value_or(1 - omega - *settings.omega_radiation);
  if (!settings.hubble) settings.hubble = std::sqrt(*matter / omega);
  double const found = matter.value_or(NAN) / std::pow(*settings.hubble, 2);
  if (std::abs(found / omega - 1) > 0.01) {
    notes.add(
        "warning: the particles' density makes omega-matter {:.4g}, not {:.4g}; check "
        "--box, --units and --hubble",
        found, omega);
  }
}

void check_redshift(char const* option, double redshift) {
  if (redshift <= -1) io::refuse("{} is {}; a redshift must be above -1", option, redshift);
}

void normalise_stepping(SimulationSettings& settings) {
  if (settings.step_criterion == Stepping::fixed) settings.fixed_step = true;
  if (settings.fixed_step) settings.step_criterion.reset();
}

/// Refuses what the integrator cannot do, and names the first that can.
void check_abilities(SimulationSettings const& settings) {
  auto const require = [&](bool is_given, char const* option, bool IntegratorEntry::* ability) {
    if (!is_given || !settings.integrator || entry_of(*settings.integrator).*ability) return;
    io::refuse("{} needs --integrator {}", option,
               std::ranges::find(integrators, true, ability)->name);
  };
  require(settings.comoving, "--comoving", &IntegratorEntry::can_comove);
  // An integrator that sums its own forces also chooses its own steps.
  require(settings.fixed_step, "--fixed-step", &IntegratorEntry::uses_solver);
  require(settings.step_criterion.has_value(), "--step-criterion", &IntegratorEntry::uses_solver);
}

}  // namespace

void normalise_run(RunSettings& settings) {
  if (settings.z_end || !settings.redshifts.empty()) settings.comoving = true;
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
  if (!settings.comoving && (settings.omega_matter || settings.omega_lambda ||
                             settings.omega_radiation || settings.hubble)) {
    io::refuse("--hubble and the --omega options need --comoving");
  }
  if (settings.escape_from && !settings.escape_radius) {
    io::refuse("--escape-from needs --escape-radius");
  }
  check_abilities(settings);
  check_gravity(settings);
}

SimulationOptions plan_simulation(SimulationSettings& settings, Snapshot& snapshot,
                                  Communicator const& ranks, Notes& notes,
                                  std::string_view input_name) {
  normalise_stepping(settings);
  check_simulation(settings);
  settings.integrator = settings.integrator.value_or(SimulationOptions{}.integrator);
  if (!settings.kernel && !entry_of(*settings.integrator).uses_solver) {
    settings.kernel = Kernel::plummer;
  }
  if (settings.comoving && settings.box.empty() && snapshot.box) {
    auto const [x, y, z] = *snapshot.box;
    settings.box = x == y && x == z ? std::vector{x} : std::vector{x, y, z};
  }
  settle_gravity(settings, snapshot, ranks, notes);
  settle_stepping(settings, snapshot.particles, ranks);
  if (settings.comoving) {
    settle_cosmology(settings, snapshot, ranks, notes, input_name);
  } else if (snapshot.cosmological) {
    notes.add(
        "note: the file states a redshift, but is taken as it stands, with no expansion unless "
        "you give --comoving");
  }

  snapshot.time = settings.t_start.value_or(snapshot.time);
  SimulationOptions options = simulation_options(settings, snapshot.time);
  io::set_cosmological(snapshot, settings.comoving);
  return options;
}

SimulationOptions simulation_options(SimulationSettings const& settings, double start_time) {
  SimulationOptions options{solver_options(settings), settings.dt, start_time};
  if (!settings.fixed_step) {
    options.stepping = settings.step_criterion.value_or(Stepping::acceleration);
  }
  options.integrator = settings.integrator.value_or(options.integrator);
  options.eta = settings.eta;
  options.cosmology = cosmology_of(settings);
  if (settings.physical_softening) {
    options.physical_softening_from = 1 / (1 + *settings.physical_softening);
  }
  options.external_fields = settings.external;
  options.escape_radius = settings.escape_radius;
  options.escape_centre = settings.escape_from.value_or(options.escape_centre);
  validate(options);
  return options;
}

Snapshot snapshot_of(Simulation const& simulation, SimulationSettings const& settings) {
  Snapshot snapshot{.particles = simulation.particles(),
                    .time = simulation.time(),
                    .cosmological = settings.comoving,
                    .cosmology = cosmology_of(settings),
                    .little_h = settings.little_h};
  state_gravity(snapshot, settings);
  return snapshot;
}

}  // namespace infall::setup
