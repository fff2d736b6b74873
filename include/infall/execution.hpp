#pragma once

namespace infall {

/// Where work is enqueued. <infall/kokkos.hpp> makes one from an execution space.
struct Execution {
  /// A cudaStream_t or hipStream_t that outlives its user. Null: Kokkos's default instance.
  void* stream = nullptr;
  /// A Kokkos::DefaultExecutionSpace, which is copied and used in place of `stream`.
  void const* kokkos_instance = nullptr;
};

}  // namespace infall
