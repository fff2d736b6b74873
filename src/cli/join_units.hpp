#pragma once

#include "core/ranks/communicator.hpp"
#include "io/snapshot.hpp"

namespace infall::cli {

/// Collective. Refuses to join `other` to `input` if only one of them states G, and names the units
/// that fit the motions of the one that does not. Needs no GPU.
void check_both_state_units(Snapshot const& input, Snapshot const& other,
                            Communicator const& ranks);

}  // namespace infall::cli
