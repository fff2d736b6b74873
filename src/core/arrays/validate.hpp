#pragma once

#include <cstdint>
#include <infall/particles.hpp>

#include "core/ranks/communicator.hpp"

namespace infall {

/// As the public `validate`, for a share of the particles that has `first_row` rows before it.
void validate(Particles const& particles, std::uint64_t first_row);

/// Collective. Throws InputError unless all ranks have the same names in `share.columns`.
void require_same_columns(Particles const& share, Communicator const& ranks);

}  // namespace infall
