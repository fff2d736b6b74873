#pragma once

#include <kokkos_compat.hpp>

namespace infall {

/// The default execution space. Starts Kokkos, until the program exits, unless that has been done.
Exec start_runtime();

}  // namespace infall
