#pragma once

#include <cuda_pipeline_primitives.h>

#include <cmath>
#include <cstdint>
#include <kokkos_compat.hpp>
#include <type_traits>

// nvcc also parses device functions for the host, where they are never called.
#ifdef __CUDA_ARCH__
#define INFALL_ON_DEVICE(device, host) device
#else
#define INFALL_ON_DEVICE(device, host) host
#endif

#define INFALL_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
#define INFALL_FLATTEN
#define INFALL_NO_UNROLL _Pragma("unroll 1")

namespace infall::intrinsics {

inline constexpr int warp_size = 32;
using Ballot = std::uint32_t;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T min(T a, T b) {
  return INFALL_ON_DEVICE(::min(a, b), b < a ? b : a);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T max(T a, T b) {
  return INFALL_ON_DEVICE(::max(a, b), a < b ? b : a);
}

/// CUDA's own has a branch for subnormal numbers, which keeps a loop's iterations from overlapping.
/// Here they count as 0.
__device__ __forceinline__ double rsqrt_without_branch(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  double const residual = fma(-x, estimate * estimate, 1);
  double const refined = fma(fma(residual, 0.375, 0.5), residual * estimate, estimate);
  bool const is_normal = static_cast<unsigned>(__double2hiint(x)) - 0x00100000U < 0x7fe00000U;
  return is_normal ? refined : estimate;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T rsqrt(T x) {
  if constexpr (std::is_same_v<T, float>) {
    return INFALL_ON_DEVICE(::rsqrtf(x), 1 / std::sqrt(x));
  } else {
    return INFALL_ON_DEVICE(rsqrt_without_branch(x), 1 / std::sqrt(x));
  }
}

KOKKOS_FORCEINLINE_FUNCTION int leading_zeros(std::uint64_t bits) {
  return INFALL_ON_DEVICE(__clzll(static_cast<long long>(bits)), __builtin_clzll(bits));
}

KOKKOS_FORCEINLINE_FUNCTION int population(Ballot bits) {
  return INFALL_ON_DEVICE(__popc(bits), __builtin_popcount(bits));
}

KOKKOS_FORCEINLINE_FUNCTION int lane() {
  return INFALL_ON_DEVICE(static_cast<int>(threadIdx.x), 0);
}

KOKKOS_FORCEINLINE_FUNCTION Ballot ballot(bool vote) {
  return INFALL_ON_DEVICE(__ballot_sync(~0U, vote), vote);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shuffle(T value, [[maybe_unused]] int source) {
  return INFALL_ON_DEVICE(__shfl_sync(~0U, value, source), value);
}

/// The first lane's value. The compiler then knows that all lanes agree on it.
KOKKOS_FORCEINLINE_FUNCTION int broadcast(int value) { return shuffle(value, 0); }

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shuffle_xor(T value, [[maybe_unused]] int mask) {
  return INFALL_ON_DEVICE(__shfl_xor_sync(~0U, value, mask), value);
}

KOKKOS_FORCEINLINE_FUNCTION void sync_warp() { INFALL_ON_DEVICE(__syncwarp(), void()); }

/// Copies `from[Index]`, of 16 or 32 bytes, from global to shared memory, on Ampere or later.
/// Unlike CUDA's own function, this lets a run of copies share its two addresses.
template <int Index, class T>
KOKKOS_FORCEINLINE_FUNCTION void copy_async_if(bool is_wanted, T* to, T const* from) {
#if __CUDA_ARCH__ >= 800
  static_assert(sizeof(T) == 16 || sizeof(T) == 32);
  auto const copy = [&]<int Byte>() {
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p cp.async.cg.shared.global [%1+%3], [%2+%3], 16; }"
        :
        : "r"(int{is_wanted}), "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "l"(from),
          "n"(Byte)
        : "memory");
  };
  copy.template operator()<Index * sizeof(T)>();
  if constexpr (sizeof(T) == 32) copy.template operator()<Index * sizeof(T) + 16>();
#else
  if (is_wanted) to[Index] = from[Index];
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void commit_copies() { INFALL_ON_DEVICE(__pipeline_commit(), void()); }

/// Waits for all but the copies of the last commit.
KOKKOS_FORCEINLINE_FUNCTION void await_earlier_copies() {
  INFALL_ON_DEVICE(__pipeline_wait_prior(1), void());
}

/// Fails the launch.
__device__ __forceinline__ void trap() { __trap(); }

[[noreturn]] __device__ __forceinline__ void end_thread() {
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

/// Launch bounds that leave registers for `Warps` warps on a multiprocessor. They describe the
/// fewest blocks of that total, not the small ones of `Threads` that are launched, because Kokkos
/// refuses a launch on a card with no room for as many blocks as the bounds name.
template <int Threads, int Warps, int Blocks = (Warps > 32 ? 2 : 1)>
using LaunchBounds = Kokkos::LaunchBounds<Warps * warp_size / Blocks, Blocks>;

}  // namespace infall::intrinsics
