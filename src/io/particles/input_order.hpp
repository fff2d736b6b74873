#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/file/pieces.hpp"

// Infall's snapshots group particles by type, and keep their former order in InputRows.
namespace infall::io {

/// Where a rank's share of the former order lies in the file.
struct InputOrder {
  std::vector<Slice> slices;
  std::vector<std::uint32_t> rows;  ///< Within the share, of each particle of the slices.
};

/// Unset if the snapshot has no InputRows, or with a note if they no longer fit it.
std::optional<InputOrder> find_input_order(Pieces const& pieces, Share const& share,
                                           std::vector<std::string>& notes,
                                           Communicator const& ranks);

void restore_input_order(Particles& particles, std::vector<std::uint32_t> rows);

}  // namespace infall::io
