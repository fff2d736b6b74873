#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdint>
#include <kokkos_compat.hpp>
#include <type_traits>

// hipcc also parses device functions for the host, where they are never called.
#ifdef __HIP_DEVICE_COMPILE__
#define INFALL_ON_DEVICE(device, host) device
#else
#define INFALL_ON_DEVICE(device, host) host
#endif

#define INFALL_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
#define INFALL_FLATTEN
#define INFALL_NO_UNROLL _Pragma("unroll 1")

namespace infall::intrinsics {

inline constexpr int warp_size = Kokkos::Impl::HIPTraits::WarpSize;
using Ballot = std::uint64_t;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T min(T a, T b) {
  return INFALL_ON_DEVICE(::min(a, b), b < a ? b : a);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T max(T a, T b) {
  return INFALL_ON_DEVICE(::max(a, b), a < b ? b : a);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T rsqrt(T x) {
  if constexpr (std::is_same_v<T, float>) {
    return INFALL_ON_DEVICE(__builtin_amdgcn_rsqf(x), 1 / std::sqrt(x));
  } else {
    return INFALL_ON_DEVICE(::rsqrt(x), 1 / std::sqrt(x));
  }
}

KOKKOS_FORCEINLINE_FUNCTION int leading_zeros(std::uint64_t bits) { return __builtin_clzll(bits); }

KOKKOS_FORCEINLINE_FUNCTION int population(Ballot bits) { return __builtin_popcountll(bits); }

KOKKOS_FORCEINLINE_FUNCTION int lane() {
  return INFALL_ON_DEVICE(static_cast<int>(threadIdx.x), 0);
}

KOKKOS_FORCEINLINE_FUNCTION Ballot ballot(bool vote) {
  return INFALL_ON_DEVICE(__ballot(vote), vote);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shuffle(T value, [[maybe_unused]] int source) {
  return INFALL_ON_DEVICE(__shfl(value, source), value);
}

KOKKOS_FORCEINLINE_FUNCTION int broadcast(int value) {
  return INFALL_ON_DEVICE(__builtin_amdgcn_readfirstlane(value), value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shuffle_xor(T value, [[maybe_unused]] int mask) {
  return INFALL_ON_DEVICE(__shfl_xor(value, mask), value);
}

/// A wavefront runs in lock step, so only the order of its memory accesses needs fixing.
KOKKOS_FORCEINLINE_FUNCTION void sync_warp() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}

// These GPUs have no asynchronous copies, so no kernel may call these.
template <int Index, class T>
KOKKOS_FUNCTION void copy_async_if(bool is_wanted, T* to, T const* from);
KOKKOS_FUNCTION void commit_copies();
KOKKOS_FUNCTION void await_earlier_copies();

__device__ __forceinline__ void trap() { __builtin_trap(); }

[[noreturn]] __device__ __forceinline__ void end_thread() { __builtin_amdgcn_endpgm(); }

/// Launch bounds for blocks of `Threads` that leave registers for `Warps` wavefronts on a compute
/// unit. HIP counts those for each of the unit's four SIMDs.
template <int Threads, int Warps>
using LaunchBounds = Kokkos::LaunchBounds<Threads, (Warps + 3) / 4>;

}  // namespace infall::intrinsics
