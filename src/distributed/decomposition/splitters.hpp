#pragma once

#include <cstdint>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall {

struct WeightedKey {
  std::uint64_t key;
  std::uint64_t weight;
};

/// Collective. The first key of each rank but rank 0, such that the ranks' ranges hold nearly equal
/// weights. Only histograms pass between ranks, one for each digit of the keys.
std::vector<std::uint64_t> choose_splitters(Communicator const& ranks,
                                            std::vector<WeightedKey> own);

}  // namespace infall
