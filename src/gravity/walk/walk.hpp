#pragma once

// The walk's two stages. The far field goes down the target tree a level at a time, and turns the
// sources that a node accepts into its local expansion (M2L), which the node's children inherit
// (L2L) and its particles evaluate (L2P). The near field takes what a bucket has left undecided to
// a tile of its particles at a time, as multipoles (M2P) or as pairs (P2P).

#include <limits>

#include "gravity/cells/cells.hpp"
#include "gravity/cells/selection.hpp"
#include "gravity/expansion/orders.hpp"
#include "gravity/softening.hpp"
#include "gravity/walk/tally.hpp"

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

/// Finds the particles that were allowed too large an error, because their forces are far weaker
/// than was estimated. The default finds none.
template <class Real>
struct EstimateCheck {
  Real margin = 0;  ///< A force may be this share of its bucket's reference acceleration.
  /// A force counts as at least the first of these, plus the second times its potential squared.
  Real least_acceleration = 0;
  Real per_potential2 = 0;

  [[nodiscard]] INFALL_FUNCTION bool fails(Quad<Real> const& field, Real reference) const {
    Real const inverse = 1 / reference;
    Real const vanishing = (least_acceleration + per_potential2 * field.w * field.w) * inverse;
    return norm2(xyz(field) * inverse, vanishing * vanishing) < margin * margin;
  }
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
  Selection active{};
  /// If not null, each target node's work is noted here, in units of one pair.
  float* work = nullptr;
  EstimateCheck<Real> estimate_check{};

  /// Tells the tally what is amiss with the finished field of one of a bucket's particles.
  INFALL_FUNCTION void check_result(int bucket, Quad<Real> const& field) const {
    tally->check_finite(field);
    if (estimate_check.fails(field, targets.reference_acceleration(bucket))) {
      tally->is_overestimated = 1;
    }
  }

  [[nodiscard]] INFALL_FUNCTION bool wants(int node) const {
    return active.nodes == nullptr || active.nodes[node] != 0;
  }
  [[nodiscard]] INFALL_FUNCTION bool wants_row(int row) const {
    return active.rows == nullptr || active.rows[row] != 0;
  }
  [[nodiscard]] int wanted_buckets() const {
    return active.rows == nullptr ? targets.buckets : active.bucket_count;
  }
  [[nodiscard]] INFALL_FUNCTION int wanted_bucket(int i) const {
    return active.rows == nullptr ? i : active.buckets[i];
  }
};

/// Its criterion and its tally are still to be set.
template <class Real>
Walk<Real> make_walk(SolverOptions const& options, Cells<Real> const& sources,
                     Cells<Real> const& targets, bool targets_are_sources) {
  auto const resolution =
      static_cast<Real>(std::numeric_limits<Real>::epsilon() / options.accuracy);
  // Rounding moves a softened pair's force by at most mass * rounding / softening^3.
  return {sources, targets,    targets_are_sources,   softening_law(options, targets_are_sources),
          {},      resolution, std::cbrt(resolution), nullptr};
}

/// One pass over all targets.
template <class Real>
struct Pass {
  Walk<Real> walk;
  ExpansionKind kind;
  /// Without local expansions, every tile starts at the root: the classical tree method.
  bool uses_locals;
  int multipole_degree;
  Criterion<Real> near_criterion;  ///< The walk's own is for the far field.
  bool counts_work = true;  ///< Whether it replaces the last pass's record, on several ranks.
};

// Measured costs in units of one pair, for balancing the load.
inline constexpr float multipole_work = 14;
inline constexpr float particle_work = 350;  ///< Its share of the tree and of the local expansions.
constexpr float translation_work(int order, bool softened) {
  return static_cast<float>(order * order * (softened ? 5 : 3));
}

/// A piece of a node's list of undecided sources.
struct ListBlock {
  static constexpr int capacity = 64;
  /// In place of a count, for a bucket that needs no near field.
  static constexpr int finished = -1;

  int count;
  int next;  ///< Negative at the end.
  int nodes[capacity];

  [[nodiscard]] INFALL_FUNCTION bool is_empty() const { return count == 0 && next < 0; }
};

/// The lists of one level. The k-th node's starts in block k, and goes on in the extra ones.
struct Lists {
  ListBlock* blocks = nullptr;  ///< Null stands for lists that hold just the sources' roots.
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
  /// Set for a rank's remote sources, which most buckets' parents have wholly accepted. Those
  /// buckets are finished at once: `earlier` is added, and the sum goes to `finished`, in input
  /// order.
  Quad<Real> const* earlier;
  Quad<Real>* finished;
};

template <class Real, bool Softened>
void far_field(Exec const& exec, Walk<Real> const& walk, int order, FarStep<Real> const& step);

template <class Real>
struct NearStep {
  int degree;  ///< Of the multipoles.
  Lists lists;
  /// Fields to add, in curve order, or null: the far field's, and that of other sources.
  Quad<Real> const* far;
  Quad<Real> const* earlier;
  Quad<Real>* fields;
  bool is_last;  ///< Then `fields` is in input order, and otherwise in curve order.
};

template <class Real, bool Softened>
void near_field(Exec const& exec, Walk<Real> const& walk, NearStep<Real> const& step);

/// Walks the whole tree for each of `count` targets, given by their places in curve order. Adds
/// to `fields`.
template <class Real, bool Softened>
void sample_field(Exec const& exec, Walk<Real> const& walk, int degree, int const* particles,
                  int count, Quad<Real>* fields);

/// Sums all pairs into `fields`, in input order: anew if the targets are the sources.
template <class Real>
void direct_field(Exec const& exec, Walk<Real> const& walk, Quad<Real>* fields);

}  // namespace infall
