#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall {

/// Where this rank's items lie among those of all ranks.
struct Place {
  std::uint64_t first = 0;
  std::uint64_t total = 0;
};

inline Place place_of(std::uint64_t own_count, Communicator const& ranks) {
  std::vector<std::uint64_t> const counts = ranks.gather(own_count);
  return {std::reduce(counts.begin(), counts.begin() + ranks.rank()),
          std::reduce(counts.begin(), counts.end())};
}

}  // namespace infall
