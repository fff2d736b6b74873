#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "io/particles/extra_field.hpp"

namespace infall::io {

/// A dataset of an HDF5 snapshot, in the group of one particle type.
struct DatasetShape {
  std::size_t type;
  std::string name;
  NumberKind kind;
  std::uint64_t rows;
  std::size_t columns;
};

/// The file that describes an HDF5 snapshot to ParaView: a.xdmf for a.hdf5 or a.h5.
std::filesystem::path xdmf_path(std::filesystem::path snapshot);

/// Whether the file starts as those of `xdmf_text` do.
bool is_own_xdmf(std::filesystem::path const& path);

/// `datasets` are grouped by type, each group starting with its Coordinates.
std::string xdmf_text(std::filesystem::path const& snapshot, double time,
                      std::span<DatasetShape const> datasets);

}  // namespace infall::io
