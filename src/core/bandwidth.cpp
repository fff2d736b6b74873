#include "core/bandwidth.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/runtime.hpp"
#include "core/stopwatch.hpp"

namespace infall {

double copy_bandwidth() {
  constexpr int count = 1 << 25;  // 512 MiB each way, beyond any cache.
  constexpr int repeats = 5;
  Exec const exec = start_runtime();
  Buffer<Quad<float>> source("infall::bandwidth::source");
  Buffer<Quad<float>> target("infall::bandwidth::target");
  Quad<float>* const from = source.reserve(count);
  Quad<float>* const to = target.reserve(count);
  for_each_index(
      "infall::bandwidth::fill", exec, count,
      KOKKOS_LAMBDA(int i) { from[i] = {static_cast<float>(i), 1, 2, 3}; });

  double best = 0;
  Stopwatch watch(exec);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for_each_index(
        "infall::bandwidth::copy", exec, count, KOKKOS_LAMBDA(int i) { to[i] = from[i]; });
    best = std::max(best, 2.0 * count * sizeof(Quad<float>) / watch.lap());
  }
  return best;
}

}  // namespace infall
