#pragma once

// Acceptance by estimated error, after Dehnen (2014, Comput. Astrophys. Cosmol. 1, 1).

#include <lanes.hpp>

#include "gravity/walk/walk.hpp"

namespace infall {

/// The far field leaves a source smaller than this many target radii to the target's children.
inline constexpr double opened_size = 1.4;

/// The factors of the error estimate, which docs/solver.md gives as a formula. They were fitted for
/// the least time at equal error, which hardly depends on them.
namespace fitted {
/// The spline varies on no scale whose square is less than this many softenings squared.
inline constexpr double spline_scale2 = 3.6;
/// Of the squared sizes in the terms up to the fourth degree, and in each further two.
inline constexpr double spread_weight = 0.6;
inline constexpr double radius_weight = 0.7;
/// Of the error from one softening for all pairs, and its further factor within the spline's
/// support.
inline constexpr double mismatch_weight = 1.5;
inline constexpr double spline_mismatch_weight = 4;
/// The spline's fifth derivative jumps, which no higher order makes up for.
inline constexpr double spline_jump_weight = 0.2;
/// The terms after the first missing one count for more as the spheres come to touch.
inline constexpr double touching_penalty = 0.45;
}  // namespace fitted

/// A source node for each lane.
template <class V>
struct SourceCell {
  Triple<V> offset;  ///< Its origin, from the point that the target expands about.
  V radius;
  V mass;
  V spread;
  V least_softening;  ///< Over the pairs of its particles with the target's.
  V most_softening;
  V closed;  ///< Above zero if it came from another rank without its contents.

  /// What an expansion uses for all those pairs.
  [[nodiscard]] INFALL_FUNCTION V softening() const {
    return (least_softening + most_softening) * Scalar<V>(0.5);
  }
};

template <class Real>
struct TargetCell {
  Triple<Real> leading;  ///< The two parts of the point that it expands about.
  Triple<Real> trailing;
  Real radius;
  Real allowed_error;
  Real least_softening;
  Real most_softening;

  TargetCell() = default;
  /// As a point at the node's origin, to which the near field adds each particle's offset.
  INFALL_FUNCTION TargetCell(Walk<Real> const& walk, int node)
      : leading(xyz(walk.targets.origin[node])),
        trailing(xyz(walk.targets.residual[node])),
        radius(0),
        allowed_error(walk.criterion.tolerance * walk.targets.reference_acceleration(node)),
        least_softening(walk.targets.interior(node).least_softening),
        most_softening(walk.targets.interior(node).most_softening) {}

  [[nodiscard]] INFALL_FUNCTION SourceCell<lanes::Vec<Real>> look_at(
      Walk<Real> const& walk, lanes::Vec<int> const& node) const {
    return look_at(walk.law, lanes::load(walk.sources.origin, node),
                   lanes::load(walk.sources.residual, node),
                   lanes::load(walk.sources.interiors, node));
  }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION SourceCell<V> look_at(SofteningLaw law, Quad<V> const& origin,
                                                      Quad<V> const& residual,
                                                      Quad<V> const& stored_interior) const {
    auto const interior = Interior<V>::from(stored_interior);
    return {(xyz(origin) - as<V>(leading)) + (xyz(residual) - as<V>(trailing)),
            origin.w,
            residual.w,
            interior.spread,
            law.of_pair(interior.least_softening, V(least_softening)),
            law.of_pair(interior.most_softening, V(most_softening)),
            interior.closed};
  }
};

/// The lanes whose source is well enough represented by a series whose first missing term in the
/// force is of degree `missing`.
template <bool Softened, class Real, class Radius, class V>
INFALL_FUNCTION lanes::Ballot accepts(Criterion<Real> const& criterion, SofteningLaw law,
                                      int missing, Real allowed_error, Radius const& target_radius,
                                      SourceCell<V> const& source, V const& distance2) {
  bool const spline = law.is_spline();

  // A softened kernel varies on no shorter scale than about its softening, so that even cells which
  // overlap can be accepted.
  V const least2 = Softened ? source.least_softening * source.least_softening : V(0);
  V scale2 = distance2;
  if constexpr (Softened)
    scale2 = spline ? max(scale2, least2 * Real(fitted::spline_scale2)) : scale2 + least2;
  V const inverse = rsqrt(scale2);
  V const inverse2 = inverse * inverse;
  V const radii = source.radius + target_radius;
  V const opening = radii * inverse;

  // The truncation error, relative to mass / scale^2. Terms up to the fourth degree follow the
  // source's spread of mass, and higher ones grow as its radius allows. The two sizes add in
  // quadrature because the source has no dipole.
  Radius const target2 = target_radius * target_radius;
  V const size2 =
      (source.spread * source.spread + target2) * inverse2 * Real(fitted::spread_weight);
  V const fourth = size2 * size2;
  V truncation = fourth;
  if (missing < 4) truncation = missing == 2 ? size2 : fourth * rsqrt(size2 + Real(1e-30));
  if (missing > 4) {
    V const extent2 =
        (source.radius * source.radius + target2) * inverse2 * Real(fitted::radius_weight);
    for (int degree = 6; degree <= missing; degree += 2) truncation *= extent2;
    if (missing % 2 == 1) truncation *= extent2 * rsqrt(extent2 + Real(1e-30));
  }

  // The error from using one softening, or none, for all pairs.
  V const most2 = source.most_softening * source.most_softening;
  V mismatch = (most2 - least2) * inverse2 * Real((Softened ? 0.5 : 1) * fitted::mismatch_weight);
  if (spline) {
    V const reach = radii + source.most_softening * Real(spline_support);
    auto const softened = distance2 < reach * reach;
    mismatch = select(softened, mismatch * Real(fitted::spline_mismatch_weight), V(0));
    if (Softened && missing > 4)
      truncation += select(softened, fourth * Real(fitted::spline_jump_weight), V(0));
  }

  V const error = truncation * criterion.truncation_weight + mismatch;
  V const margin = Real(1) - opening * Real(fitted::touching_penalty);
  return lanes::ballot(opening < V(criterion.opening)) &
         (lanes::ballot(error * source.mass * inverse2 < margin * allowed_error) |
          lanes::ballot(error < V(criterion.negligible)));
}

/// For `accepts`, of multipoles up to `degree`. The dipole is zero.
INFALL_FUNCTION int missing_degree(int degree) { return max(degree, 1) + 1; }

/// The offsets of a wide bucket's particles are too coarse to place a very near source. `blur` is
/// the walk's resolution times the bucket's radius.
template <bool Softened, class V>
INFALL_FUNCTION lanes::Ballot is_resolved(Scalar<V> blur, SourceCell<V> const& source,
                                          V const& distance2) {
  V const smoothed2 = Softened ? source.least_softening * source.least_softening : V(0);
  return lanes::ballot(distance2 + smoothed2 > V(4 * blur * blur));
}

}  // namespace infall
