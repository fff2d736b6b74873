#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/names.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

enum class OutputFormat : std::uint8_t { hdf5, npy, csv, txt };

template <>
inline constexpr std::array<std::string_view, 4> names<OutputFormat>{"hdf5", "npy", "csv", "txt"};

/// The options that made a file, by name, as the command line spells them.
using Provenance = std::vector<std::pair<std::string, std::string>>;

/// A file to write. It appears whole or not at all.
struct Destination {
  std::filesystem::path path;
  OutputFormat format = OutputFormat::hdf5;
  Provenance provenance{};  ///< Kept by HDF5 only.
};

/// The format that the extension names. Throws InputError if there is none.
OutputFormat format_of(std::filesystem::path const& path);

/// HDF5 keeps everything; the other formats keep m x y z vx vy vz.
void write_snapshot(Destination const& destination, Snapshot const& snapshot);

/// Rows of ax ay az phi. HDF5 has them as fields of the snapshot that they belong to.
void write_forces(Destination const& destination, Snapshot const& snapshot,
                  std::span<Force const> forces);

}  // namespace infall::io
