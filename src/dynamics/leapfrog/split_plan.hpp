#pragma once

// Where to part the fast particles from the slow ones. It depends on counts alone.

#include <array>

namespace infall {

inline constexpr int deepest_rung = 30;

/// The particles at the start of a big step.
struct RungCounts {
  /// How many want each rung or a deeper one, on all ranks...
  std::array<double, deepest_rung + 2> from{};
  /// ...and how many that would be if all ranks had as many as the busiest.
  std::array<double, deepest_rung + 2> at_busiest{};
  /// Those that go with the fast ones whatever their rung.
  double heavy = 0;
};

struct SplitCosts {
  /// Of a sub-step's launches and waits, in units of one particle's force.
  double latency = 0;
  /// Whether a sub-step of all the particles has periodic images to make.
  bool is_periodic = false;
  /// Whether it finds all their forces, however few are active, as the mesh does.
  bool is_on_mesh = false;
  /// The share of a box's side that ghosts would reach in a whole big step. Zero in the open.
  double reach = 0;
  /// On a shallower rung, the slow kicks would be too far apart for the far images' pull.
  int least_cap = 0;
};

/// The deepest rung that the system should keep for itself, for the least time in all.
int cheapest_cap(RungCounts const& counts, SplitCosts const& costs);

}  // namespace infall
