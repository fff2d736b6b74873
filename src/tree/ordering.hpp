#pragma once

#include <cstdint>
#include <optional>

#include "core/bodies.hpp"
#include "core/parallel.hpp"
#include "primitives/plans.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// How deep in the binary tree of the keys two neighbours part. Deeper is larger. It is odd where
/// the node that splits between them is too large for a bucket, and 1 before the first particle.
using Depth = std::uint16_t;

INFALL_FUNCTION bool starts_bucket(Depth depth) { return depth % 2 == 1; }

/// Particles sorted along a Hilbert curve, to any depth.
///
/// Where more than a bucket's worth share a key, they are sorted again along a curve through their
/// own bounding box, and so on. Particles at one point are told apart by their number.
class Ordering {
 public:
  /// With `by_softening`, particles of unlike softening part at the root, so that each kind gets a
  /// subtree of its own. Needs at least one particle. The curve's cells line up with those of a
  /// `frame`, so that a domain cut from that has no slivers along its faces. `list` is used for
  /// the work, and then holds the buckets' starts.
  void sort(Exec const& exec, Bodies const& bodies, int bucket_size, bool by_softening,
            IndexList& list, std::optional<Box<double>> const& frame = {});

  [[nodiscard]] int count() const { return count_; }
  /// The input row of each particle, in curve order.
  [[nodiscard]] int const* rows() const { return whole_.values(); }
  /// Where each particle parts from the one before it.
  [[nodiscard]] Depth const* depths() const { return depths_.data(); }
  [[nodiscard]] int buckets() const { return buckets_; }
  /// The first particle of each, until the sort's `list` is used again.
  [[nodiscard]] int const* bucket_starts() const { return bucket_starts_; }
  [[nodiscard]] Box<double> const& bounds() const { return bounds_; }

  /// Memory that the keys needed, for other use until the next sort.
  void* lend(std::size_t bytes) { return whole_.lend_keys(bytes); }

  /// A box whose corners are integers that order as the doubles do, for atomic updates.
  struct OrderedBox {
    long long low[3], high[3];
  };

 private:
  int refine(Exec const& exec, Bodies const& bodies, int round, int sorted, int crowds,
             int bucket_size, IndexList& crowd_starts);

  int count_ = 0;
  int buckets_ = 0;
  int const* bucket_starts_ = nullptr;
  Box<double> bounds_{};
  ReducePlan<Box<double>> bounder_;
  SortedKeys whole_;
  SortedKeys crowded_;
  PrefixSum scan_;
  Buffer<Depth> depths_{"infall::tree::depths"};
  Buffer<int> crowd_shifts_{"infall::tree::crowd_shifts"};
  Buffer<int> crowd_slots_{"infall::tree::crowd_slots"};
  Buffer<int> crowd_offsets_{"infall::tree::crowd_offsets"};
  Buffer<OrderedBox> crowd_boxes_{"infall::tree::crowd_boxes"};
};

}  // namespace infall
