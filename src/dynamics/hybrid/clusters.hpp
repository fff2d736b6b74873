#pragma once

#include "dynamics/hybrid/star.hpp"
#include "dynamics/leapfrog/system.hpp"
#include "primitives/plans.hpp"
#include "primitives/reduce.hpp"

namespace infall::hybrid {

/// The stars of all ranks on the device, and the clusters that chains of neighbours make of them.
/// `members` lists the clusters of two or more, the largest first, and each in ascending order.
struct ClusterArrays {
  Star* stars = nullptr;
  int count = 0;
  Span own{};                   ///< This rank's stars, in the order of its System.
  int const* roots = nullptr;   ///< The first star of each star's cluster.
  int const* sizes = nullptr;   ///< By root.
  int const* starts = nullptr;  ///< In `members`, by root.
  int const* members = nullptr;
  int member_count = 0;
  Flight const* flights = nullptr;

  /// The star's cluster, in `members`. Empty for a lone star.
  [[nodiscard]] INFALL_FUNCTION Span cluster_of(int star) const {
    int const root = roots[star];
    return sizes[root] > 1 ? Span{starts[root], sizes[root]} : Span{0, 0};
  }
  [[nodiscard]] INFALL_FUNCTION Members members_of(Span cluster) const {
    return {stars, members + cluster.first, cluster.count};
  }
};

/// What the changeover radius and the soft step are chosen from. A close binary counts as one body,
/// with the velocity of its centre.
struct Census {
  double size = 0;  ///< The geometric mean of the distances from the centre, or 0.
  double speed2 = 0;
  double heaviest = 0;
  double mean_radius = 0;
  /// The mean over the stars of the bodies in their cluster, where that has more than a few.
  double crowding = 0;
  double most_bodies = 0;
};

class Clusters {
 public:
  /// Collective. Copies the stars, and links those that come within the changeover radius or touch
  /// in a drift of `span`. With a span of 0, radii count for nothing.
  void find(System& system, Changeover changeover, double span);
  [[nodiscard]] ClusterArrays const& arrays() const { return arrays_; }
  /// Collective. As in a Census, but needs no changeover. `find` must come next.
  [[nodiscard]] double size_of(System& system);
  /// The same on all ranks.
  [[nodiscard]] Census census(Exec const& exec);

  struct Tally {
    Sums<3> sums;
    double heaviest;
    double most_bodies;

    INFALL_FUNCTION void include(Tally const& other) {
      sums.include(other.sums);
      heaviest = max(heaviest, other.heaviest);
      most_bodies = max(most_bodies, other.most_bodies);
    }
  };

 private:
  void gather(System& system, bool with_pulls);
  [[nodiscard]] double size(Exec const& exec);
  void list_members(Exec const& exec);

  ClusterArrays arrays_;
  Vector mean_velocity_{};
  Buffer<Star> stars_{"infall::hybrid::stars"};
  Buffer<Flight> flights_{"infall::hybrid::flights"};
  Buffer<int> heads_{"infall::hybrid::heads"};
  Buffer<int> next_{"infall::hybrid::next"};
  Buffer<int> parents_{"infall::hybrid::parents"};
  Buffer<int> roots_{"infall::hybrid::roots"};
  Buffer<int> sizes_{"infall::hybrid::sizes"};
  Buffer<int> bodies_{"infall::hybrid::bodies"};
  Buffer<int> starts_{"infall::hybrid::starts"};
  IndexList clustered_;
  SortedKeys sorted_;
  ReducePlan<Sums<3>> averaging_;
  ReducePlan<Tally> tallying_;
};

}  // namespace infall::hybrid
