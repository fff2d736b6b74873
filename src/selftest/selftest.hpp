#pragma once

// Runs every family of kernels against answers in double, to show that a machine can be trusted.

#include <functional>
#include <optional>
#include <string>

#include "core/ranks/communicator.hpp"

namespace infall::selftest {

/// How one check went on the rank that did worst.
struct Verdict {
  std::string name;
  /// Infinite if the check could not finish. Unset if it was skipped.
  std::optional<double> error;
  double bound = 0;
  double seconds = 0;
  int rank = 0;
  std::string remark;  ///< Why it was skipped, or could not finish.

  [[nodiscard]] bool is_miss() const { return error && *error > bound; }
};

/// Collective. Each rank tries its own device, and then all work together. `report` is called on
/// every rank, as each check ends.
void run(Communicator const& ranks, std::function<void(Verdict const&)> const& report);

}  // namespace infall::selftest
