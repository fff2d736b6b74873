#pragma once

#include <infall/snapshot.hpp>

#include "setup/settings.hpp"

namespace infall::setup {

/// Collective. Settles the cosmology of a comoving run whose gravity is settled. Refuses one that
/// is not stated, or that the particles' density contradicts.
void settle_cosmology(SimulationSettings& settings, Snapshot const& snapshot,
                      Communicator const& ranks, std::string_view input_name);

}  // namespace infall::setup
