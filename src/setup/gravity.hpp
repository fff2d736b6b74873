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

/// Throws InputError for a value out of range.
SolverOptions solver_options(GravitySettings const& settings);
/// Refuses bad settings, before the time that a large file takes.
void check_gravity(GravitySettings const& settings);

/// Collective, each rank with its share of the particles.
void settle_gravity(GravitySettings& settings, Snapshot const& snapshot, Communicator const& ranks,
                    Notes& notes);
/// Collective. Settles the settings for forces alone, and returns what the solver is to be given.
SolverOptions plan_solver(GravitySettings& settings, Snapshot const& snapshot,
                          Communicator const& ranks, Notes& notes);

/// Makes the snapshot state the G, kernel, pair softening, box and units of settled settings.
void state_gravity(Snapshot& snapshot, GravitySettings const& settings);

}  // namespace infall::setup
