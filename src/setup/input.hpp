#pragma once

#include <infall/snapshot.hpp>

#include "setup/notes.hpp"
#include "setup/settings.hpp"

namespace infall::setup {

/// Gives the particles that were just read any --mass that has a unit.
void settle_mass(Snapshot& snapshot, FileSettings settings);

/// Collective. Reads this rank's share of the input, and adds the reader's notes. Further fields,
/// such as those of gas, are read only if there is an output to carry them to.
Snapshot read_particles(FileSettings const& settings, Communicator const& ranks, Notes& notes);

}  // namespace infall::setup
