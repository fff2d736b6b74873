#pragma once

// The public plans, for work whose size is not known ahead. Each class here remakes its plan when
// that is too small, so it allocates nothing once it has seen its largest input. It must be given
// the same execution space each time.

#include <cstdint>
#include <infall/primitives.hpp>
#include <optional>

#include "core/buffer.hpp"

namespace infall {

template <class Plan>
struct GrowingPlan {
  std::optional<Plan> plan;
  int capacity = 0;
};

class PrefixSum {
 public:
  /// sums[i] = values[0] + ... + values[i - 1]. The two may be the same array.
  void exclusive_sum(Exec const& exec, int const* values, int* sums, int count);

 private:
  GrowingPlan<primitives::ScanPlan<int>> scan_;
};

/// Flags, and the positions of those that are set.
class IndexList {
 public:
  /// Room for `count` flags, for the caller to fill.
  std::uint8_t* flags(int count) { return flags_.reserve(count); }
  /// Finds the flags that are set among the first `count`, and returns their number. Waits for the
  /// device.
  int compact(Exec const& exec, int count) { return compact(exec, flags_.data(), count); }
  /// Likewise, of flags that lie elsewhere.
  int compact(Exec const& exec, std::uint8_t const* flags, int count);
  /// Their positions, ascending.
  [[nodiscard]] int const* indices() const { return indices_.data(); }

 private:
  Buffer<std::uint8_t> flags_{"infall::compact::flags"};
  Buffer<int> indices_{"infall::compact::indices"};
  GrowingPlan<primitives::CompactPlan<int>> compaction_;
};

/// Keys with values, which the caller fills and this sorts stably.
class SortedKeys {
 public:
  void reserve(int count);
  /// Sorts by the lowest `bits` bits. `keys()` and `values()` may then point elsewhere.
  void sort(Exec const& exec, int count, int bits);

  [[nodiscard]] std::uint64_t* keys() const { return keys_.current; }
  [[nodiscard]] int* values() const { return values_.data(); }

  /// Gives up the keys, and lends their memory, grown if need be, until the next `reserve`.
  void* lend_keys(std::size_t bytes) { return key_memory_.reserve(bytes); }

 private:
  Allocation key_memory_{"infall::sort::keys"};
  primitives::DoubleBuffer<std::uint64_t> keys_{};
  Buffer<int> values_{"infall::sort::values"};
  Buffer<int> spare_values_{"infall::sort::values"};
  GrowingPlan<primitives::SortPlan<std::uint64_t, int>> sort_;
};

}  // namespace infall
