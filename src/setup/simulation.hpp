#pragma once

// From settings and a snapshot to a simulation's options. Settled settings say all about a
// simulation but its particles and their time, so a checkpoint needs only them.

#include <infall/simulation.hpp>
#include <infall/snapshot.hpp>

#include "setup/notes.hpp"
#include "setup/settings.hpp"

namespace infall::setup {

/// Reduces the ways of saying one thing to one, so that two runs' settings can be compared.
void normalise_run(RunSettings& settings);
/// Refuses what is wrong whatever the input, before the time that a large file takes.
void check_simulation(SimulationSettings const& settings);

/// Collective, each rank with its share of the particles. Settles the settings, gives the snapshot
/// the time and the velocities to start from, and returns what the simulation is to be given.
SimulationOptions plan_simulation(SimulationSettings& settings, Snapshot& snapshot,
                                  Communicator const& ranks, Notes& notes,
                                  FieldFunction field_function = {},
                                  std::string_view input_name = "the snapshot");
/// Likewise, for particles that have passed `validate`, as those of a file have.
SimulationOptions plan_validated_simulation(SimulationSettings& settings, Snapshot& snapshot,
                                            Communicator const& ranks, Notes& notes,
                                            FieldFunction field_function,
                                            std::string_view input_name);
/// Adds the method that the simulation chose, and returns a line about it. That is empty if the
/// user named the integrator.
std::string settle_method(SimulationSettings& settings, SimulationOptions const& chosen);

// These two take settled settings.
SimulationOptions simulation_options(SimulationSettings const& settings, double start_time);
/// Collective. The simulation's present state, with all that its settings state.
Snapshot snapshot_of(Simulation const& simulation, SimulationSettings const& settings);
/// The same without particles, from settled settings.
Snapshot description_of(SimulationSettings const& settings, double time);

}  // namespace infall::setup
