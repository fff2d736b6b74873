#pragma once

// Which of a tree's nodes the targets in a boundary tree might open. These tests are the walk's
// own, applied to the nearest and most demanding target that the boundary tree allows.

#include "distributed/halo/boundary_tree.hpp"
#include "distributed/halo/let_message.hpp"

namespace infall {

/// What a LET is made for: one tree, at one of its images, for one set of targets.
template <class Real>
struct LetQuery {
  BoundaryTree<Real> targets;
  Triple<double> shift;  ///< Of the sources, in the solver's units.
  int image;
  int rank;  ///< The other one.
};

/// A node of the own tree that is to be sent.
struct Entry {
  int node;
  int query;
};

/// The entries at one depth, in the order of their queries.
struct Generation {
  int count;
  Entry* entries;
  /// The children or particles that go with each entry. Once scanned, where they start.
  int* sizes;
};

/// Lists the children that go with `parents`, whose sizes have been scanned, and sets theirs.
template <class Real>
void open_generation(Exec const& exec, Pass<Real> const& pass, LetQuery<Real> const* queries,
                     Generation const& parents, Generation const& children);

/// The top levels of a rank's tree, which all ranks have.
template <class Real>
struct TreeTop {
  LetMessage<Real> message;
  int first_leaf;
};

/// How much of a tree some targets need. Words, so that they can be cleared.
struct Need {
  int tree_top;  ///< More than the root.
  int more;      ///< More than the tree top.
};

/// Sets the `needs`, which must be clear, of each query of its rank's tree top.
template <class Real>
void find_needs(Exec const& exec, Pass<Real> const& pass, LetQuery<Real> const* queries, int count,
                TreeTop<Real> const* tree_tops, int most_leaves, Need* needs);

}  // namespace infall
