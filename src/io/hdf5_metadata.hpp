#pragma once

#include "io/hdf5_object.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

/// A snapshot with no particles yet: the time, box, G and softening rules that the file states.
Snapshot read_hdf5_metadata(h5::Handle const& file);

}  // namespace infall::io
