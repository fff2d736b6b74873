#pragma once

// The walk's two stages. The far field goes down the target tree a level at a time, and turns the
// sources that a node accepts into its local expansion. The near field takes what a bucket has left
// undecided to a row of its particles at a time, as multipoles or as pairs.

#include "gravity/cells.hpp"
#include "gravity/orders.hpp"
#include "gravity/softening.hpp"
#include "gravity/tally.hpp"

namespace infall {

/// When a cell may stand for its particles; acceptance.hpp applies it.
template <class Real>
struct Criterion {
  /// The error allowed to one interaction, relative to the target's acceleration...
  Real tolerance;
  /// ...or to the interaction's own force, which bounds the work where accelerations vanish.
  Real negligible;
  /// The largest sum of radii, over the distance.
  Real opening;
  /// Zero leaves truncation errors out of the estimate, and so to `opening` alone.
  Real truncation_weight;
};

template <class Real>
struct Walk {
  Cells<Real> sources;
  Cells<Real> targets;
  bool targets_are_sources;
  SofteningLaw law;
  Criterion<Real> criterion;
  /// Offsets of size s resolve distances above this times s well enough.
  Real resolution;
  /// With a softening above this times s, they resolve every distance.
  Real smooth_share;
  Tally* tally;
};

/// A piece of a node's list of undecided sources.
struct ListBlock {
  static constexpr int capacity = 64;
  int count;
  int next;  ///< Negative at the end.
  int nodes[capacity];
};

/// The lists of one level. The k-th node's starts in block k, and goes on in the extra ones.
struct Lists {
  ListBlock* blocks = nullptr;  ///< Null stands for lists that hold just the sources' root.
  Span level{};
  int extra_blocks = 0;
};

template <class Real>
struct FarStep {
  int level;
  Lists parents;
  Lists own;
  Real* locals;        ///< For each node above the buckets, `terms::first(order + 1)` of them.
  Quad<Real>* fields;  ///< Written by level 0, in curve order.
};

template <class Real, bool Softened>
void far_field(Exec const& exec, Walk<Real> const& walk, int order, FarStep<Real> const& step);

/// Adds the near field to `far` (if not null), with multipoles up to `degree`, and writes the sums
/// to `fields` in input order.
template <class Real, bool Softened>
void near_field(Exec const& exec, Walk<Real> const& walk, int degree, Lists const& lists,
                Quad<Real> const* far, Quad<Real>* fields);

/// Walks the whole tree for each of `count` targets, given by their places in curve order.
template <class Real, bool Softened>
void sample_field(Exec const& exec, Walk<Real> const& walk, int degree, int const* particles,
                  int count, Quad<Real>* fields);

/// Sums all pairs, and writes `fields` in input order.
template <class Real>
void direct_field(Exec const& exec, Walk<Real> const& walk, Quad<Real>* fields);

}  // namespace infall
