#pragma once

#include "io/hdf5/object.hpp"
#include "io/snapshot.hpp"
#include "io/write.hpp"

namespace infall::io {

/// A snapshot with no particles yet: what the file states besides them.
Snapshot read_hdf5_metadata(h5::Handle const& file);

/// `counts` are those of all ranks, by type.
void write_hdf5_metadata(h5::Handle const& file, Snapshot const& snapshot,
                         std::vector<std::uint64_t> const& counts, Destination const& destination);

}  // namespace infall::io
