#pragma once

#include <filesystem>
#include <span>

#include "io/file/shared_file.hpp"
#include "io/snapshot.hpp"
#include "io/write.hpp"

// Snapshots in GADGET's HDF5 layout. docs/formats.md describes what Infall adds to it.
namespace infall::io {

/// Raised only when an older reader would misread a newer file. Version 2 adds dark energy that
/// evolves, and a file without that is still written as version 1.
inline constexpr int snapshot_format_version = 2;

bool is_hdf5(std::filesystem::path const& path);

/// `path` is any piece of the snapshot. Reads miluphpc's layout too.
Snapshot read_hdf5(std::filesystem::path const& path, ReadOptions const& options,
                   Communicator const& ranks);

/// `forces` is empty, or has one entry a particle. Adds an XDMF file to `files`.
WriteShare prepare_hdf5(SharedFiles& files, Snapshot const& snapshot, std::span<Force const> forces,
                        Destination const& destination, Communicator const& ranks);

}  // namespace infall::io
