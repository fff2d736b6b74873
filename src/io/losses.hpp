#pragma once

#include <string>
#include <vector>

#include "io/write.hpp"

namespace infall::io {

/// Throws InputError if a value of this rank's is too large or too small for the destination,
/// or if that would misstate the snapshot's physics.
void check_ranges(Destination const& destination, Snapshot const& snapshot);

/// Collective. What the snapshot has that the destination cannot hold, a line for each.
std::vector<std::string> losses(Destination const& destination, Snapshot const& snapshot,
                                Communicator const& ranks);

}  // namespace infall::io
