#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "core/ranks/communicator.hpp"
#include "io/snapshot.hpp"

// A mark is a number by which a checkpoint tells its own input from others. None depends on the
// number of ranks, and every function is collective.
namespace infall::io {

/// Of every byte of the files, in any order and under any names.
std::uint64_t mark_of_files(std::span<std::filesystem::path const> files,
                            Communicator const& ranks);
/// Of a snapshot in memory, whose `first_row` is set.
std::uint64_t mark_of_snapshot(Snapshot const& share, Communicator const& ranks);

// Checkpoints of the first release hold these.

/// Of a file's size and start. 0 if there is no such file.
std::uint64_t partial_mark_of_file(std::filesystem::path const& path, Communicator const& ranks);
/// Of the masses, positions and velocities, in any order.
std::uint64_t partial_mark_of_particles(Particles const& share, Communicator const& ranks);

}  // namespace infall::io
