#pragma once

#include <intrinsics.hpp>
#include <kokkos_compat.hpp>

namespace infall {

/// Returns the sum as it was before. On CUDA, Kokkos 4 adds this type in a compare-and-swap loop,
/// which makes a whole kernel 50 times slower when all its warps share one sum.
INFALL_FUNCTION unsigned long long add_atomically(unsigned long long* sum,
                                                  unsigned long long term) {
#ifdef __CUDA_ARCH__
  return atomicAdd(sum, term);
#else
  return Kokkos::atomic_fetch_add(sum, term);
#endif
}

}  // namespace infall
