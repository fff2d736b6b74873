#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// Not forced inline: g++ 12 stops flattening at a function that is.
#define INFALL_FUNCTION inline
/// Inlines a whole kernel, as GPU compilers do, so that unrolled series stay in registers.
#define INFALL_FLATTEN __attribute__((flatten))
#define INFALL_NO_UNROLL

namespace infall::intrinsics {

using Ballot = std::uint64_t;

template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
T rsqrt(T x) {
  return 1 / std::sqrt(x);
}

inline int leading_zeros(std::uint64_t bits) { return std::countl_zero(bits); }

inline int population(Ballot bits) { return std::popcount(bits); }

}  // namespace infall::intrinsics
