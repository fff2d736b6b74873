#include "core/device_wait.hpp"

#include <kokkos_compat.hpp>

namespace infall {

void wait_for_device() {
  if (Kokkos::is_initialized()) Kokkos::fence();
}

}  // namespace infall
