#pragma once

#include "io/hdf5/attributes.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

/// Sets the boundaries and the unsupported physics that another code's file states. The snapshot
/// has its box and expansion.
void read_stated_physics(h5::Handle const& file, Code code, Snapshot& snapshot);

}  // namespace infall::io
