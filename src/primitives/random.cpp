// Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011), with the seed as its key. The counters 0, 1,
// ... give four words each, and a number takes one word or two.

#include "core/parallel.hpp"
#include "core/philox.hpp"
#include "core/runtime.hpp"
#include "primitives/arguments.hpp"

namespace infall::primitives {
namespace detail {

/// The `k`-th number of a block. Every step is exact, so no back end can round differently.
template <class T>
INFALL_FUNCTION T number_from(std::array<std::uint32_t, 4> const& block, int k) {
  if constexpr (std::is_same_v<T, float>) {
    return (static_cast<float>(block[k] >> 9) + 0.5F) * 0x1p-23F;
  } else if constexpr (std::is_same_v<T, double>) {
    return (static_cast<double>(number_from<std::uint64_t>(block, k) >> 12) + 0.5) * 0x1p-52;
  } else if constexpr (sizeof(T) == 8) {
    return std::uint64_t{block[2 * k + 1]} << 32 | block[2 * k];
  } else {
    return block[k];
  }
}

template <class T>
void fill_from_philox(DeviceSpan<T> output, std::uint64_t seed, std::uint64_t first) {
  constexpr int per_block = 16 / sizeof(T);
  std::int64_t const count = checked_size("the size of the output", output.size());
  auto const skipped = static_cast<std::int64_t>(first % per_block);
  auto const blocks = static_cast<int>((skipped + count + per_block - 1) / per_block);
  T* const numbers = output.data();
  for_each_index(
      "infall::random::fill", start_runtime(), blocks, KOKKOS_LAMBDA(int b) {
        using Word = std::uint32_t;
        std::uint64_t const counter = first / per_block + b;
        auto const block =
            philox<Word>({static_cast<Word>(counter), static_cast<Word>(counter >> 32), 0, 0},
                         {static_cast<Word>(seed), static_cast<Word>(seed >> 32)});
        for (int k = 0; k < per_block; ++k) {
          std::int64_t const i = std::int64_t{b} * per_block + k - skipped;
          if (i >= 0 && i < count) numbers[i] = number_from<T>(block, k);
        }
      });
}

}  // namespace detail

void fill_random(DeviceSpan<std::uint32_t> output, std::uint64_t seed, std::uint64_t first) {
  detail::fill_from_philox(output, seed, first);
}

void fill_random(DeviceSpan<std::uint64_t> output, std::uint64_t seed, std::uint64_t first) {
  detail::fill_from_philox(output, seed, first);
}

void fill_random(DeviceSpan<float> output, std::uint64_t seed, std::uint64_t first) {
  detail::fill_from_philox(output, seed, first);
}

void fill_random(DeviceSpan<double> output, std::uint64_t seed, std::uint64_t first) {
  detail::fill_from_philox(output, seed, first);
}

}  // namespace infall::primitives
