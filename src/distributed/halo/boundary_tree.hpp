#pragma once

#include "gravity/cells/tree.hpp"
#include "gravity/walk/walk.hpp"

namespace infall {

/// What a sender must know of the targets in one node.
template <class Real>
struct BoundaryNode {
  /// The leading part of its box's centre, and its radius.
  Quad<Real> centre;
  /// The trailing part, and the least acceleration that the errors of its buckets count against.
  Quad<Real> residual;
  /// Half the box's sides, and 1 if it has targets that want their field.
  Quad<Real> half;
  Real least_softening;
  Real most_softening;
  Span children;  ///< None for a leaf.
};

/// The upper levels of a tree of targets. The root is last.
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
