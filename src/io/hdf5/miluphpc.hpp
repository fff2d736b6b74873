#pragma once

#include "io/hdf5/source.hpp"

// miluphpc keeps its datasets in the root group: m, x and v, in one to three dimensions.
namespace infall::io {

bool is_miluphpc(Hdf5Source const& source);

/// The particles are gas if the file has the fields of an SPH run.
Snapshot read_miluphpc(Hdf5Source const& source, ReadOptions const& options,
                       Communicator const& ranks);

}  // namespace infall::io
