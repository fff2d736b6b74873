#pragma once

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "dynamics/hermite/sum/records.hpp"

namespace infall::hermite {

/// Sources come in whole tiles of this many, the last filled up with blanks.
inline constexpr int tile_size = 64;

inline int tiles_of(int count) { return (count + tile_size - 1) / tile_size; }

/// The sums for one target, for G = 1.
struct Total {
  Triple<double> acceleration;
  Triple<double> jerk;
  Triple<double> snap;
  double potential;
  double nearest2;
  int nearest_id;
  int padding = 0;  ///< So that no byte goes to the host unwritten.

  void include(Total const& other) {
    acceleration = acceleration + other.acceleration;
    jerk = jerk + other.jerk;
    snap = snap + other.snap;
    potential += other.potential;
    if (other.nearest2 < nearest2) {
      nearest2 = other.nearest2;
      nearest_id = other.nearest_id;
    }
  }
};

/// Both sets of records have the same arithmetic and scales.
struct Job {
  Records sources;
  Span slots;  ///< Of the sources. Starts on a tile's edge.
  Records targets;
  int const* chosen;  ///< The targets' slots, or null for the first `count`.
  int count;
  double softening2;
  Total* totals;

  [[nodiscard]] INFALL_FUNCTION int target_slot(int k) const {
    return chosen != nullptr ? chosen[k] : k;
  }
};

/// Enqueues the sums of a job that has sources and targets.
void sum_on_device(Exec const& exec, Job const& job, Buffer<Quad<double>>& partials);

}  // namespace infall::hermite
