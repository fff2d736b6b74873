#pragma once

#include "dynamics/hybrid/clusters.hpp"

namespace infall::hybrid {

/// Moves the stars between two soft kicks.
class HardDrift {
 public:
  struct Outcome {
    std::vector<Merger> mergers;  ///< Of all ranks, in order, with times from the drift's start.
    std::uint64_t extra_steps;    ///< Of single bodies on all ranks, beyond one each.
  };
  /// Collective. `clusters` must have been found for this span, and `thermal` is a mean star's
  /// m v^2. Removes the stars that others swallow. Throws Breakdown if a cluster cannot be moved.
  Outcome drift(System& system, ClusterArrays const& clusters, Changeover changeover, double span,
                double eta, double thermal);

 private:
  // Their types are the kernel's own.
  Allocation bodies_{"infall::hybrid::bodies"};
  Allocation perturbers_{"infall::hybrid::perturbers"};
  Allocation collisions_{"infall::hybrid::collisions"};
  Allocation unfinished_{"infall::hybrid::unfinished"};
  Allocation counts_{"infall::hybrid::counts"};
  Buffer<Star> lent_{"infall::hybrid::lent"};
  Buffer<std::uint8_t> is_lost_{"infall::hybrid::is_lost"};
};

}  // namespace infall::hybrid
