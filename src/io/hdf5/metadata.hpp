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

/// The units that a file shows: the snapshot's own, or else GADGET's usual length and mass with the
/// velocity that gives its G. Without any, pynbody would attach factors of a and h, and take the
/// universe's age as the time.
UnitSystem shown_units(Snapshot const& snapshot);

}  // namespace infall::io
