#pragma once

#include "gravity/cells/tree.hpp"
#include "gravity/walk/walk.hpp"

namespace infall {

/// What a sender must know of the targets in one node.
template <class Real>
struct alignas(16) BoundaryNode {
  Triple<double> centre;
  Triple<Real> half;
  Real radius;
  Real acceleration;  ///< The least that the errors of any of its buckets count against.
  Real least_softening;
  Real most_softening;
  int first_child;  ///< Negative for a leaf.
  int next;         ///< The first node after all that it holds. Negative at the end.
  int is_wanted;
};

/// The upper levels of a tree of targets, for a walk without a stack. The root is last.
template <class Real>
struct BoundaryTree {
  BoundaryNode<Real> const* nodes = nullptr;
  int count = 0;

  [[nodiscard]] std::size_t bytes() const { return count * sizeof(BoundaryNode<Real>); }
};

template <class Real>
class BoundaryTreeBuilder {
 public:
  /// Of the walk's targets, which have these levels. Valid until the next call.
  BoundaryTree<Real> draw(Exec const& exec, Walk<Real> const& walk,
                          std::vector<Span> const& levels);

 private:
  Buffer<BoundaryNode<Real>> nodes_{"infall::halo::boundary"};
  Buffer<Real> accelerations_{"infall::halo::boundary"};
};

}  // namespace infall
