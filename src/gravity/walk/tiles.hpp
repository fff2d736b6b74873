#pragma once

// How a near field deals its buckets' targets to lane groups, a tile at a time.

#include <bit>
#include <lanes.hpp>

#include "gravity/walk/walk.hpp"

namespace infall {

struct Tiles {
  static constexpr int size = tuning::tile_size(lanes::width);
  static constexpr int slices = lanes::width / size;
  /// Where lanes are sliced anyway, a short tile takes twice the slices and half the time.
  static constexpr int short_size = slices > 1 ? size / 2 : 0;

  /// A bucket has 2 to this power of lane groups.
  int splits;

  /// Few buckets wait for the slowest tile. But one group notes a bucket's work, in a fixed order.
  template <class Real>
  static Tiles for_walk(Walk<Real> const& walk) {
    int const buckets = walk.wanted_buckets();
    int share = tuning::bucket_size;
    if (buckets <= tuning::near_field_split_buckets && walk.work == nullptr) {
      bool const are_fewest = short_size > 0 && 4 * buckets <= tuning::near_field_split_buckets;
      share = are_fewest ? short_size : size;
    }
    return {std::countr_zero<unsigned>(tuning::bucket_size / share)};
  }

  /// The part of its bucket that a group takes. Its count may be zero or less.
  [[nodiscard]] INFALL_FUNCTION Span targets_of(int group, Span bucket) const {
    int const share = tuning::bucket_size >> splits;
    int const before = (group & ((1 << splits) - 1)) * share;
    return {bucket.first + before, min(bucket.count - before, share)};
  }

  /// Calls `action<Slices>(tile)`.
  template <class Action>
  INFALL_FUNCTION static void for_each(Span rest, Action const& action) {
    INFALL_NO_UNROLL
    for (; rest.count > short_size; rest = {rest.first + size, rest.count - size}) {
      action.template operator()<slices>({rest.first, min(int{size}, rest.count)});
    }
    if constexpr (short_size > 0) {
      if (rest.count > 0) action.template operator()<2 * slices>(rest);
    }
  }
};

}  // namespace infall
