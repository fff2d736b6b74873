#pragma once

// A rank's share of the particles, after some have joined, left or changed. All are collective,
// and give every particle an id.

#include <infall/particles.hpp>
#include <span>

#include "core/ranks/communicator.hpp"

namespace infall {

/// All ranks' `added` go to the last rank, and so come after all others.
Particles with_particles(Communicator const& ranks, Particles share, Particles added);

/// Drops those with an id that any rank names.
Particles without_ids(Communicator const& ranks, Particles share,
                      std::span<std::uint64_t const> ids);

/// Replaces the columns for which any rank gives values.
Particles with_values(Communicator const& ranks, Particles share, std::span<double const> masses,
                      std::span<Vector3 const> velocities, std::span<double const> radii);

}  // namespace infall
