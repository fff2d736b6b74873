#include "setup/simulation.hpp"

#include <algorithm>

#include "c/options.hpp"
#include "c/snapshot.hpp"
#include "c/status.hpp"
#include "core/device_choice.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name.
struct infall_simulation {
  infall::Simulation simulation;
  infall::setup::SimulationSettings settings;  ///< Those in force.
};

namespace infall::c {
namespace {

infall_simulation started(Snapshot start, infall_options given) {
  setup::Notes notes;
  SimulationOptions const options =
      setup::plan_simulation(given.settings, start, given.ranks, notes, given.field_function);
  return {{std::move(start.particles), options, given.ranks}, given.settings};
}

template <class Handle>
auto& running(Handle* handle) {
  enter_runtime();
  return required(handle, "simulation").simulation;
}

}  // namespace
}  // namespace infall::c

using infall::c::guarded;
using infall::c::required;
using infall::c::running;

infall_status infall_simulation_create(infall_simulation** simulation, infall_snapshot const* start,
                                       infall_options const* options) {
  return infall::c::create(simulation, "simulation", [&] {
    return infall::c::started(required(start, "start").contents, infall::c::or_defaults(options));
  });
}

void infall_simulation_destroy(infall_simulation* simulation) { delete simulation; }

infall_status infall_simulation_step_towards(infall_simulation* simulation, double time) {
  return guarded([&] { running(simulation).step_towards(time); });
}

infall_status infall_simulation_advance_to(infall_simulation* simulation, double time) {
  return guarded([&] { running(simulation).advance_to(time); });
}

infall_status infall_simulation_add(infall_simulation* simulation,
                                    infall_snapshot const* particles) {
  return guarded(
      [&] { running(simulation).add(required(particles, "particles").contents.particles); });
}

infall_status infall_simulation_remove(infall_simulation* simulation, size_t count,
                                       uint64_t const* ids) {
  return guarded([&] {
    if (count > 0) required(ids, "ids");
    running(simulation).remove({ids, count});
  });
}

infall_status infall_simulation_update(infall_simulation* simulation, size_t count,
                                       double const* masses, double const* velocities,
                                       double const* radii) {
  using infall::c::column_from;
  return guarded([&] {
    running(simulation)
        .update(column_from<double>(masses, count), column_from<infall::Vector3>(velocities, count),
                column_from<double>(radii, count));
  });
}

infall_status infall_simulation_snapshot(infall_simulation const* simulation,
                                         infall_snapshot** snapshot) {
  return infall::c::create(snapshot, "snapshot", [&] {
    infall::Simulation const& system = running(simulation);
    return infall_snapshot{infall::setup::snapshot_of(system, simulation->settings)};
  });
}

infall_status infall_simulation_forces(infall_simulation const* simulation, size_t count,
                                       double* accelerations, double* potentials) {
  return guarded([&] {
    std::vector<infall::Force> const forces = running(simulation).forces();
    infall::c::check_count(count, forces.size());
    for (std::size_t row = 0; row < count; ++row) {
      if (accelerations != nullptr)
        std::ranges::copy(forces[row].acceleration, accelerations + 3 * row);
      if (potentials != nullptr) potentials[row] = forces[row].potential;
    }
  });
}

infall_status infall_simulation_diagnostics(infall_simulation const* simulation,
                                            infall_diagnostics* diagnostics) {
  return guarded([&] {
    infall::Simulation const& system = running(simulation);
    infall::Diagnostics const now = system.diagnostics();
    auto const [px, py, pz] = now.momentum;
    auto const [lx, ly, lz] = now.angular_momentum;
    required(diagnostics, "diagnostics") = {.time = system.time(),
                                            .time_step = system.time_step(),
                                            .steps = system.steps(),
                                            .count = now.count,
                                            .mass = now.mass,
                                            .kinetic_energy = now.kinetic_energy,
                                            .potential_energy = now.potential_energy,
                                            .external_energy = now.external_energy,
                                            .energy_error = now.energy_error,
                                            .momentum = {px, py, pz},
                                            .angular_momentum = {lx, ly, lz}};
  });
}

infall_status infall_simulation_field_work(infall_simulation const* simulation, double* work) {
  return guarded([&] { required(work, "work") = running(simulation).diagnostics().field_work; });
}
