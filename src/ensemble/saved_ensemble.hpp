#pragma once

#include <cstdint>
#include <vector>

namespace infall {

struct SavedEnsemble {
  static constexpr std::uint64_t newest_version = 2;

  int bodies = 0;
  int record_size = 0;
  std::vector<double> records{};  ///< As record.hpp lays them out, in the newest version.
  std::uint64_t version = newest_version;
};

}  // namespace infall
