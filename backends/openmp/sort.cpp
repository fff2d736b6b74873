#include <blocks.hpp>
#include <utility>
#include <vendor_sort.hpp>

namespace infall::vendor {
namespace {

// Least significant digit first. Each thread counts its block's digits, and then scatters them.
template <class Key, bool HasValues>
void radix_sort(Exec const& exec, Scratch& scratch, DoubleBuffer<void>& keys,
                DoubleBuffer<int>* values, int count, int bits) {
  using Bits = BitsOf<Key>;
  constexpr int digit_bits = 10;
  constexpr int digits = 1 << digit_bits;
  Blocks const blocks(exec, count);
  int* const counters = blocks.counters(scratch, digits);
  if (counters == nullptr) return;
  auto const counters_of = [=](std::ptrdiff_t block) { return counters + block * digits; };

  for (int shift = 0; shift < bits; shift += digit_bits) {
    Bits const mask = (1U << std::min(digit_bits, bits - shift)) - 1;
    auto const digit_of = [=](Bits key) {
      return (ordered_bits(key, number_type<Key>.kind) >> shift) & mask;
    };
    // Each block copies what it needs, or the compiler would load it again after every store.
    blocks.for_each("infall::sort::count", [&](int block, int begin, int end) {
      auto const digit = digit_of;
      auto const* const from = static_cast<Bits const*>(keys.current);
      int* const own = counters_of(block);
      std::fill_n(own, digits, 0);
      for (int i = begin; i < end; ++i) ++own[digit(from[i])];
    });
    int place = 0;
    for (int digit = 0; digit < digits; ++digit) {
      for (int block = 0; block < blocks.blocks; ++block) {
        place += std::exchange(counters_of(block)[digit], place);
      }
    }
    blocks.for_each("infall::sort::scatter", [&](int block, int begin, int end) {
      auto const digit = digit_of;
      auto const* const from = static_cast<Bits const*>(keys.current);
      auto* const into = static_cast<Bits*>(keys.spare);
      DoubleBuffer<int> const carried = HasValues ? *values : DoubleBuffer<int>{};
      int* const own = counters_of(block);
      for (int i = begin; i < end; ++i) {
        Bits const key = from[i];
        int const to = own[digit(key)]++;
        into[to] = key;
        if constexpr (HasValues) carried.spare[to] = carried.current[i];
      }
    });
    std::swap(keys.current, keys.spare);
    if constexpr (HasValues) std::swap(values->current, values->spare);
  }
}

}  // namespace

bool can_sort(NumberType /*key*/) { return true; }

void sort(Exec const& exec, Scratch& scratch, NumberType key, DoubleBuffer<void>& keys,
          DoubleBuffer<int>* values, int count, int bits) {
  with_number(key, [&](auto zero) {
    using Key = decltype(zero);
    auto const run = values ? radix_sort<Key, true> : radix_sort<Key, false>;
    run(exec, scratch, keys, values, count, bits);
  });
}

}  // namespace infall::vendor
