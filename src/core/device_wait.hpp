#pragma once

namespace infall {

/// Waits for every stream of the device, other libraries' too. For front ends that have no Kokkos.
void wait_for_device();

}  // namespace infall
