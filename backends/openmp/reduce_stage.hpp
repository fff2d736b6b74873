#pragma once

// A stage of a reduction on a CPU, where each part is a run of neighbours.

#include <scalar.hpp>

namespace infall::reduction {

/// The host combines the parts once they are as few as this.
inline constexpr int host_share = 512;
inline constexpr int fan_in = 32;

inline int parts_of(int count) { return (count - 1) / fan_in + 1; }

/// Combines `element(i)` for i in [0, count) into `parts_of(count)` values.
template <class Value, class Element>
void enqueue_stage(char const* label, Exec const& exec, int count, Element const& element,
                   Value* partial) {
  Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>> const policy(exec, 0, parts_of(count));
  Kokkos::parallel_for(label, policy, [=](int part) {
    int const first = part * fan_in;
    Value value = element(first);
    for (int step = 1; step < min(fan_in, count - first); ++step) {
      value.include(element(first + step));
    }
    partial[part] = value;
  });
}

}  // namespace infall::reduction
