#pragma once

// From settings to the measures of a star cluster.

#include <infall/snapshot.hpp>

#include "analysis/cluster/structure.hpp"
#include "setup/analysis_settings.hpp"
#include "setup/notes.hpp"

namespace infall::setup {

/// Collective, once a new run's gravity is settled. Gives a cluster of point masses its default
/// --structure-every, and refuses one that cannot be served.
void settle_structure(RunSettings& settings, Particles const& share, Communicator const& ranks);

/// With the G of the settings or else the snapshot. Refuses a system that is not isolated.
analysis::Structure structure_of(Snapshot snapshot, BinariesSettings settings, Notes& notes);

}  // namespace infall::setup
