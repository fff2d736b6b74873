#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "io/snapshot.hpp"

// GADGET snapshots, binary or HDF5, may be split over several files.
namespace infall::io {

/// What the header of one file says of the whole snapshot.
struct PieceHeader {
  std::vector<std::uint64_t> counts{};  ///< By type, in this file.
  std::vector<std::uint64_t> totals{};  ///< By type, in all files. Many writers leave zeros.
  std::int64_t files = 1;
  double time = 0;
};

struct Pieces {
  std::vector<std::filesystem::path> paths;
  std::uint64_t count = 0;  ///< Of the particles that they hold.
};

/// Finds all files of the snapshot that `path` is part of, or refuses. `inspect` checks one file
/// against its own header. Totals that disagree with the files add to `notes`.
Pieces find_pieces(std::filesystem::path const& path,
                   std::function<PieceHeader(std::filesystem::path const&)> const& inspect,
                   std::vector<std::string>& notes);

}  // namespace infall::io
