#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall::io {

/// A share of the ids in a Tipsy auxiliary array, text or binary, which must have `total` of them.
std::vector<std::uint64_t> read_iord(std::filesystem::path const& path, std::uint64_t total,
                                     Share const& share);

}  // namespace infall::io
