#pragma once

// The parts of the runtime that files without Kokkos can call.

#include <memory>
#include <tuple>

namespace infall {

/// How many devices the back end can use here. Starts nothing.
int visible_devices();

/// Starts Kokkos on this device, modulo their number, until the program exits, unless it has been
/// started. Then does as `enter_runtime`.
void start_runtime_on(int device);

/// Whether messages between ranks go straight from one GPU's memory to another's.
bool is_mpi_gpu_aware();

/// Lets this thread use what another thread made. Throws Error if Kokkos has been finalised.
void enter_runtime();

/// Whether Kokkos has been finalised.
bool has_runtime_stopped();

/// For the destructor of an object that may outlive Kokkos, and whose state holds an execution
/// space. Kokkos 5 aborts if any copy of one is destroyed that late.
template <class State>
void abandon_if_runtime_stopped(std::unique_ptr<State>& state) {
  if (has_runtime_stopped()) std::ignore = state.release();
}

}  // namespace infall
