#pragma once

#include <vector>

#include "tree/ordering.hpp"

namespace infall {

/// The most levels that a hierarchy has. Past 10^8 particles, the root takes more children.
inline constexpr int max_levels = 8;

/// The shape of a tree, as kernels see it. Nodes are numbered level by level from the buckets up,
/// along the curve within a level, so a node's children are consecutive and the root is last.
/// The root is never a bucket.
struct Topology {
  int buckets = 0;
  int nodes = 0;
  Span const* contents = nullptr;  ///< A bucket's particles, or another node's children.
  int const* parents = nullptr;    ///< Unset for the root.
  int const* rows = nullptr;       ///< The input row of each particle, in curve order.
  /// A forest from other ranks has several, as its last nodes, and has neither parents nor rows.
  int roots = 1;

  [[nodiscard]] INFALL_FUNCTION int row(int particle) const {
    return rows != nullptr ? rows[particle] : particle;
  }
  [[nodiscard]] INFALL_FUNCTION int root() const { return nodes - 1; }
  [[nodiscard]] INFALL_FUNCTION int bucket_holding(int particle) const {
    return partition_point(0, buckets, [&](int b) { return contents[b].first <= particle; }) - 1;
  }
};

/// Cuts the binary tree of an ordering's keys into levels. Buckets are its largest pieces with at
/// most `bucket_size` particles, and level k its largest with 8^k times as many. So the number of
/// levels depends on the particles' number, not on their clustering.
class Hierarchy {
 public:
  /// Waits for the device. The ordering must be for this bucket size, and outlive the result.
  void build(Exec const& exec, Ordering const& ordering, int bucket_size);

  [[nodiscard]] Topology const& topology() const { return topology_; }
  /// The nodes of each level, buckets first.
  [[nodiscard]] std::vector<Span> const& levels() const { return levels_; }

 private:
  bool try_build(Exec const& exec, Ordering const& ordering, int bucket_size);

  Topology topology_;
  std::vector<Span> levels_;
  std::size_t capacity_ = 0;
  IndexList cuts_;
  Buffer<int> top_cuts_{"infall::tree::top_cuts"};
  Buffer<Span> contents_{"infall::tree::contents"};
  Buffer<int> parents_{"infall::tree::parents"};
  Buffer<int> starts_{"infall::tree::starts"};
  Buffer<Depth> depths_{"infall::tree::node_depths"};
};

}  // namespace infall
