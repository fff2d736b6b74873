#pragma once

#include <infall/ensemble.hpp>
#include <vector>

namespace infall::ensemble {

/// One system's bodies, by the user's numbers. A body that has merged into another has no mass and
/// no radius, and moves with that one.
struct Members {
  std::vector<BodyState> states;
  std::vector<double> radii;
  std::vector<int> carriers;  ///< The body that each is part of, which until a merger is itself.

  explicit Members(int count) : states(count), radii(count), carriers(count) {}

  [[nodiscard]] int size() const { return static_cast<int>(states.size()); }

  void assign(Systems const& systems, std::size_t row);
  /// Joins the bodies that these two are part of, and keeps their mass, momentum and volume. The
  /// star remains, or else the heavier.
  void merge(int first, int second);
  /// Those that an earlier run has merged, as its output shows them.
  void merge_coincident();
};

/// Whether one of the two has no mass, and moves with the other at the same place.
bool have_merged(BodyState const& a, BodyState const& b);

}  // namespace infall::ensemble
