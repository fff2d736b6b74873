#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "io/ranks.hpp"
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

/// Consecutive particles of one type in one file.
struct Slice {
  std::size_t piece = 0;
  std::size_t type = 0;
  std::uint64_t stored = 0;  ///< Of that type in that file.
  Share rows{};              ///< Among those.
};

struct Pieces {
  std::vector<std::filesystem::path> paths;
  std::vector<Slice> slices;  ///< All particles, in order. None is empty.
  std::uint64_t count = 0;

  /// The first slice of each type.
  [[nodiscard]] std::vector<Slice> first_slices() const;
  /// The parts of the slices that hold these rows of the snapshot.
  [[nodiscard]] std::vector<Slice> slices_of(Share const& share) const;
};

/// `path` if it exists, or else the first piece of a snapshot of that name, if that does.
std::filesystem::path existing_piece(std::filesystem::path const& path);

/// Finds all files of the snapshot that `path` is part of, or refuses. `inspect` checks one file
/// against its own header; the ranks divide the files between them. Totals that disagree with the
/// files add to `notes`.
Pieces find_pieces(std::filesystem::path const& path,
                   std::function<PieceHeader(std::filesystem::path const&)> const& inspect,
                   std::vector<std::string>& notes, Communicator const& ranks);

}  // namespace infall::io
