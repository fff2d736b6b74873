#pragma once

// A rank's share of the particles, after some have joined or left. Both are collective, and give
// every particle an id.

#include <infall/particles.hpp>
#include <span>

#include "core/ranks/communicator.hpp"

namespace infall {

/// All ranks' `added` go to the last rank, and so come after all others.
Particles with_particles(Communicator const& ranks, Particles share, Particles added);

/// Drops those with an id that any rank names.
Particles without_ids(Communicator const& ranks, Particles share,
                      std::span<std::uint64_t const> ids);

}  // namespace infall
