#include "primitives/plans.hpp"

#include <algorithm>
#include <limits>

namespace infall {
namespace {

/// A plan for at least `count` elements. `make(capacity, execution)` makes one.
template <class Plan, class Make>
Plan& with_room(GrowingPlan<Plan>& held, Exec const& exec, int count, Make const& make) {
  if (!held.plan || count > held.capacity) {
    // Counts creep up during a run, and a plan's own memory is small beside its arrays'.
    int const spare = std::min(count / 4 + (1 << 16), std::numeric_limits<int>::max() - count);
    held.plan.emplace(make(count + spare, Execution{.kokkos_instance = &exec}));
    held.capacity = count + spare;
  }
  return *held.plan;
}

}  // namespace

void PrefixSum::exclusive_sum(Exec const& exec, int const* values, int* sums, int count) {
  if (count == 0) return;
  auto const size = static_cast<std::size_t>(count);
  with_room(scan_, exec, count, [](int capacity, Execution const& execution) {
    return primitives::ScanPlan<int>(capacity, {.exclusive = true}, execution);
  }).scan({values, size}, {sums, size});
}

int IndexList::compact(Exec const& exec, std::uint8_t const* flags, int count) {
  if (count == 0) return 0;
  auto const size = static_cast<std::size_t>(count);
  auto& plan = with_room(compaction_, exec, count, [](int capacity, Execution const& execution) {
    return primitives::CompactPlan<int>(capacity, execution);
  });
  return static_cast<int>(
      plan.positions({indices_.reserve_with_headroom(count), size}, {flags, size}));
}

void SortedKeys::reserve(int count) {
  std::size_t const stride = (static_cast<std::size_t>(count) + 31) / 32 * 32;
  keys_.current =
      static_cast<std::uint64_t*>(key_memory_.reserve(2 * stride * sizeof(std::uint64_t)));
  keys_.spare = keys_.current + stride;
  values_.reserve(count);
  spare_values_.reserve(count);
}

void SortedKeys::sort(Exec const& exec, int count, int bits) {
  if (count == 0) return;
  primitives::DoubleBuffer<int> values{values_.data(), spare_values_.data()};
  with_room(sort_, exec, count, primitives::SortPlan<std::uint64_t, int>::for_double_buffers)
      .sort(keys_, values, count, bits);
  if (values.current != values_.data()) values_.swap(spare_values_);
}

}  // namespace infall
