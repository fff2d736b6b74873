#pragma once

// From settings and a snapshot to a solver's options. To settle a setting is to give it the user's
// value, else the file's, else the default.

#include <infall/snapshot.hpp>
#include <infall/solver.hpp>
#include <optional>

#include "setup/notes.hpp"
#include "setup/settings.hpp"

namespace infall::setup {

/// Unset for open boundaries, which a side of 0 asks for too.
std::optional<Vector3> box_of(std::vector<double> const& sides);
std::vector<double> sides_of(Vector3 const& box);

/// Throws InputError for a value out of range.
SolverOptions solver_options(GravitySettings const& settings);
/// Refuses bad settings, before the time that a large file takes.
void check_gravity(GravitySettings const& settings);

/// Collective, each rank with its share of the particles.
void settle_gravity(GravitySettings& settings, Snapshot const& snapshot, Communicator const& ranks,
                    Notes& notes);
/// Collective. Settles the settings for forces alone, and returns what the solver is to be given.
/// Cuts the snapshot's softenings to those that it has in force at its time.
SolverOptions plan_solver(GravitySettings& settings, Snapshot& snapshot, Communicator const& ranks,
                          Notes& notes);

/// Cuts a cosmological snapshot's softenings to those that it has in force at its time.
void apply_physical_softening(Snapshot& snapshot);

/// Makes the snapshot state any --units and -G in place of its own.
void restate_units(Snapshot& snapshot, GravitySettings const& settings);
/// Makes the snapshot state the G, kernel, pair softening, box and units of settled settings.
void state_gravity(Snapshot& snapshot, GravitySettings const& settings);

}  // namespace infall::setup
