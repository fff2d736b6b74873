#pragma once

#include <kokkos_compat.hpp>

#include "core/ranks/communicator.hpp"

namespace infall {

struct Execution;

/// The default execution space. Starts Kokkos, until the program exits, unless that has been done.
/// The ranks on a node take its GPUs in turn, unless the host program has selected one.
Exec start_runtime(Communicator const& ranks = Communicator::world_if_started());
/// Likewise, but returns the instance that the caller asks for.
Exec start_runtime(Communicator const& ranks, Execution const& execution);
inline Exec start_runtime(Execution const& execution) {
  return start_runtime(Communicator::world_if_started(), execution);
}

/// Has the ranks that share a GPU use it one at a time. Left to the driver, each of an evaluation's
/// many short kernels would cost a change of context.
class DeviceSharing {
 public:
  /// Collective.
  DeviceSharing(Exec const& exec, Communicator const& ranks);

  /// Null if the device is not shared.
  [[nodiscard]] std::unique_ptr<Communicator::Turn> take_turn() const;

 private:
  Exec exec_;
  Communicator ranks_;
  std::optional<int> first_user_;
};

}  // namespace infall
