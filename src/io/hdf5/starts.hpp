#pragma once

#include <string>
#include <vector>

#include "io/write.hpp"

// SWIFT and AREPO start only from particles in a box, with ids from 1 and types that they know.
namespace infall::io {

/// Collective. What must change for a snapshot to be a start in this format, a line for each, as
/// `losses` gives them.
std::vector<std::string> start_losses(Snapshot const& snapshot, OutputFormat format,
                                      Communicator const& ranks);

/// As `prepare_hdf5`, for a copy of the snapshot with those changes.
WriteShare prepare_start(SharedFiles& files, Snapshot const& snapshot,
                         Destination const& destination, Communicator const& ranks);

}  // namespace infall::io
