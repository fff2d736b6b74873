#pragma once

// What each back end supplies in its vendor.cpp. As in CUB, a primitive called with null scratch
// only reports how many bytes it needs. All of them enqueue on `exec` and allocate nothing.

#include <cstddef>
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

}  // namespace infall::vendor
