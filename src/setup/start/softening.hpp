#pragma once

#include <infall/snapshot.hpp>

#include "setup/notes.hpp"
#include "setup/settings.hpp"

namespace infall::setup {

/// Collective, with the gravity and any cosmology settled. Gives a softening to the particles of a
/// comoving run that have none, and refuses other collisionless particles without one.
void settle_softening(SimulationSettings& settings, Snapshot const& snapshot,
                      Communicator const& ranks, Notes& notes, std::string_view input_name);

}  // namespace infall::setup
