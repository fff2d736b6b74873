#include "cli/analysis/measures.hpp"

#include <infall/runtime.hpp>

#include "analysis/shape.hpp"
#include "cli/log.hpp"
#include "setup/gravity.hpp"

namespace infall::cli {
namespace {

/// Past this, the potential would take far longer than reading the file.
constexpr std::uint64_t most_particles_unasked = 1'000'000;

/// Empty if nothing stands in the way.
std::string obstacle_to_potential(Snapshot const& share, setup::InfoSettings const& settings) {
  if (share.cosmological) return "the snapshot is cosmological";
  if (share.box && share.periodic.value_or(false)) return "the box is periodic; see infall forces";
  if (share.total > most_particles_unasked && !settings.always_potential) {
    return "there are over a million particles; --potential computes it all the same";
  }
  try {
    Communicator::world().together([] { hardware(); });
  } catch (Error const& error) {
    return error.what();
  }
  return {};
}

/// Past this 2K/|W|, a G of 1 that nobody stated is not the file's.
constexpr double most_virial_ratio = 20;

/// GADGET's formats are seldom in units with G = 1, and need not say what theirs are.
bool is_gravity_assumed(Snapshot const& share, setup::InfoSettings const& settings) {
  bool const may_have_units = share.format == "gadget" || share.format == "hdf5";
  return may_have_units && !settings.gravitational_constant && !share.gravitational_constant;
}

SolverOptions options_for_energy(Snapshot const& share, setup::InfoSettings const& settings) {
  SolverOptions options = setup::solver_options(settings);
  if (!settings.kernel) options.kernel = share.kernel.value_or(options.kernel);
  options.pair_softening = share.pair_softening.value_or(options.pair_softening);
  options.gravitational_constant =
      settings.gravitational_constant.value_or(share.gravitational_constant.value_or(1));
  if (share.box) log_line("note: the potential energy and the centre are for open boundaries");
  return options;
}

}  // namespace

void add_energies(Report& report, Snapshot const& share, double kinetic_energy,
                  setup::InfoSettings const& settings) {
  std::string obstacle = obstacle_to_potential(share, settings);
  try {
    if (obstacle.empty()) {
      Solver solver(options_for_energy(share, settings), Communicator::world());
      solver.set_particles(share.particles);
      double const potential_energy = solver.potential_energy();
      if (is_gravity_assumed(share, settings)) {
        if (2 * kinetic_energy > most_virial_ratio * -potential_energy) {
          throw InputError("the file has no units, and G = 1 does not fit its speeds; give -G");
        }
        log_line(
            "note: the file has no units, so the potential energy is for G = 1; -G sets another");
      }
      report.add("potential_energy", potential_energy);
      report.add("total_energy", kinetic_energy + potential_energy);
      return;
    }
  } catch (InputError const& error) {
    obstacle = error.what();
  }
  log_line("note: the potential energy is left out: {}", obstacle);
}

void add_shape(Report& report, Snapshot const& share) {
  std::optional<analysis::Shape> shape =
      analysis::measure_shape(share.particles, Communicator::world());
  if (!shape) return;
  // As the file stores velocities, like the kinetic energy.
  for (double& component : shape->velocity) component /= share.velocity_factor;
  report.add("centre_of_mass", shape->centre_of_mass);
  report.add("centre_of_mass_velocity", shape->velocity);
  report.add("half_mass_radius", shape->half_mass_radius);
}

void add_units(Report& report, Snapshot const& share) {
  if (auto const& units = share.units) {
    report.add("units.length_in_cm", units->length_in_cm);
    report.add("units.mass_in_g", units->mass_in_g);
    report.add("units.velocity_in_cm_per_s", units->velocity_in_cm_per_s);
    report.add("units.time_in_s", units->length_in_cm / units->velocity_in_cm_per_s);
  } else {
    log_line("note: the file states no units");
  }
  if (!share.cosmological) return;
  report.add("redshift", 1 / share.time - 1);
  if (share.cosmology) {
    report.add("cosmology.omega_matter", share.cosmology->omega_matter);
    report.add("cosmology.omega_lambda", share.cosmology->omega_lambda);
    if (share.cosmology->dark_energy_evolves()) {
      report.add("cosmology.w0", share.cosmology->w0);
      report.add("cosmology.wa", share.cosmology->wa);
    }
  }
  if (share.little_h) report.add("cosmology.h", *share.little_h);
}

}  // namespace infall::cli
