#pragma once

// Philox4x32-10 and Philox4x64-10 (Salmon, Moraes, Dror and Shaw 2011, "Parallel random numbers: as
// easy as 1, 2, 3"), for the host and the device. Not every package manager has Random123, their
// library.

#include <array>
#include <cstdint>
#include <type_traits>

namespace infall {

/// The four random words of a counter. `Word` is std::uint32_t or std::uint64_t.
template <class Word>
constexpr std::array<Word, 4> philox(std::array<Word, 4> x, std::array<Word, 2> key) {
  constexpr int bits = 8 * sizeof(Word);
  using Product = std::conditional_t<bits == 32, std::uint64_t, __uint128_t>;
  constexpr Product multiplier0 = bits == 32 ? 0xD2511F53 : 0xD2E7470EE14C6C93;
  constexpr Product multiplier1 = bits == 32 ? 0xCD9E8D57 : 0xCA5A826395121157;
  // The leading bits of the golden ratio and of sqrt(3), after the point.
  constexpr auto bump0 = static_cast<Word>(0x9E3779B97F4A7C15 >> (64 - bits));
  constexpr auto bump1 = static_cast<Word>(0xBB67AE8584CAA73B >> (64 - bits));
  for (int round = 0; round < 10; ++round) {
    Product const a = multiplier0 * x[0];
    Product const b = multiplier1 * x[2];
    x = {static_cast<Word>(b >> bits) ^ x[1] ^ key[0], static_cast<Word>(b),
         static_cast<Word>(a >> bits) ^ x[3] ^ key[1], static_cast<Word>(a)};
    key = {key[0] + bump0, key[1] + bump1};
  }
  return x;
}

}  // namespace infall
