#pragma once

#include <cstdint>

namespace infall {

/// The targets that want their field, on the device. With null pointers, all do.
struct Selection {
  std::uint8_t const* rows = nullptr;   ///< A flag for each input row.
  std::uint8_t const* nodes = nullptr;  ///< Set for the nodes that hold such a row.
  int const* buckets = nullptr;         ///< The buckets among those, ascending.
  int bucket_count = 0;
};

}  // namespace infall
