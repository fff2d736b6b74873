#pragma once

#include "analysis/density.hpp"
#include "setup/analysis/snapshot.hpp"

namespace infall::setup {

/// Refuses bad settings.
analysis::Smoothing smoothing_of(DensitySettings const& settings);

/// Collective, each rank with its share of the particles.
analysis::Densities densities_of(Snapshot snapshot, DensitySettings const& given,
                                 Communicator const& ranks, Notes& notes);

}  // namespace infall::setup
