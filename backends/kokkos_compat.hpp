#pragma once

// Kokkos, with the few newer names that Debian's 3.4 lacks. Delete this when distributions move on.

#include <Kokkos_Core.hpp>

#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_HIP)
namespace Kokkos {
using Experimental::HIP;
namespace Impl {
using Experimental::Impl::HIPTraits;
}
}  // namespace Kokkos
#endif

namespace infall {

using Exec = Kokkos::DefaultExecutionSpace;

/// Host memory that the device copies to and from at full speed.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

inline constexpr bool device_is_host = std::is_same_v<Exec::memory_space, Kokkos::HostSpace>;

/// The default for CUDA in Kokkos 4.2 to 4.4, and for HIP in 4.6. GPU-aware MPI cannot map such
/// memory into another process.
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
inline constexpr bool uses_memory_pool = true;
#else
inline constexpr bool uses_memory_pool = false;
#endif

inline void fence(Exec const& exec) {
#if KOKKOS_VERSION < 30700
  exec.fence();
#else
  exec.fence("infall::fence");
#endif
}

/// Always false in versions that do not tell.
inline bool is_kokkos_finalized() {
#if KOKKOS_VERSION < 30700
  return false;
#else
  return Kokkos::is_finalized();
#endif
}

/// Starts Kokkos without its advice on thread binding, which is the job script's business.
inline void initialize_kokkos(int device) {
#if KOKKOS_VERSION < 30700
  Kokkos::InitArguments arguments;
  arguments.disable_warnings = true;
  arguments.device_id = device;
  Kokkos::initialize(arguments);
#else
  Kokkos::initialize(
      Kokkos::InitializationSettings().set_disable_warnings(true).set_device_id(device));
#endif
}

}  // namespace infall
