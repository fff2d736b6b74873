#pragma once

// What each back end supplies in its vendor.cpp. As in CUB, a primitive called with null scratch
// only reports how many bytes it needs. All of them enqueue on `exec` and allocate nothing.

#include <cstddef>
#include <cstdint>
#include <kokkos_compat.hpp>
#include <optional>
#include <string>

namespace infall::vendor {

std::string backend_name();
/// Why the back end cannot run on this machine, or nothing if it can. Needs no Kokkos.
std::string obstacle();
/// How many devices this process can see. Needs no Kokkos.
int device_count();

/// A GPU against the one that this build is for, both as INFALL_GPU_ARCH names them.
struct Fit {
  std::string built_for;
  std::string found;
  bool can_run = true;
};
/// Needs no Kokkos. Both names are empty for a CPU.
Fit fit_of(int device);

std::string device_name();
/// The same for all processes on a node that use this GPU, and for no others. Nothing for a CPU.
std::optional<int> device_address();

struct Scratch {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Two arrays of equal size. A sort may leave its result in either, and then swaps the pointers.
template <class T>
struct DoubleBuffer {
  T* current;
  T* spare;
};

/// Stable, by the lowest `bits` bits of the keys.
void sort_pairs(Exec const& exec, Scratch& scratch, DoubleBuffer<std::uint64_t>& keys,
                DoubleBuffer<int>& values, int count, int bits);

void exclusive_sum(Exec const& exec, Scratch& scratch, int const* values, int* sums, int count);

/// Writes the positions of the flags that are set, ascending, and their number.
void flagged_indices(Exec const& exec, Scratch& scratch, std::uint8_t const* flags, int* indices,
                     int* selected, int count);

}  // namespace infall::vendor
