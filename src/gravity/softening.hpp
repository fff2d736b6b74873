#pragma once

// The force between two particles. A kernel is f(r), which is 1 / r without softening: a source of
// mass m at offset d from a target adds m f to the target's (sign-reversed) potential, and m g d to
// its acceleration, where g = -f' / r.

#include <infall/solver.hpp>

#include "core/vector.hpp"

namespace infall {

/// The spline kernel is Newtonian beyond this many Plummer-equivalent lengths.
inline constexpr double spline_support = 2.8;

struct SofteningLaw {
  Kernel kernel = Kernel::spline;
  PairSoftening rule = PairSoftening::max;

  [[nodiscard]] INFALL_FUNCTION bool is_spline() const { return kernel == Kernel::spline; }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION V of_pair(V const& a, V const& b) const {
    return rule == PairSoftening::max ? max(a, b) : (a + b) * Scalar<V>(0.5);
  }
};

/// Points have no softening, so for them the larger of a pair's is the source's.
inline SofteningLaw softening_law(SolverOptions const& options, bool targets_are_particles) {
  return {options.kernel, targets_are_particles ? options.pair_softening : PairSoftening::max};
}

/// m f and m g.
template <class V>
struct Pull {
  V potential;
  V force;
};

template <class V>
INFALL_FUNCTION Pull<V> pull_from_inverse(V const& mass, V const& inverse_r) {
  V const potential = mass * inverse_r;
  return {potential, potential * (inverse_r * inverse_r)};
}

/// Plummer's kernel, from r^2 + eps^2.
template <class V>
INFALL_FUNCTION Pull<V> plummer_pull(V const& mass, V const& softened_r2) {
  return pull_from_inverse(mass, rsqrt(softened_r2));
}

template <class V>
struct SplineDistance {
  V inverse_r;
  V q;  ///< r / h, up to 1.
  V inverse_h;
};

/// The support h may be zero if r is not.
template <class V>
INFALL_FUNCTION SplineDistance<V> spline_distance(V const& r2, V const& inverse_h) {
  constexpr Scalar<V> tiny = sizeof(Scalar<V>) == 4 ? 1e-24 : 1e-200;
  V const nonzero_r2 = max(r2, V(tiny));
  V const inverse_r = rsqrt(nonzero_r2);
  return {inverse_r, min(nonzero_r2 * inverse_r * inverse_h, V(1)), inverse_h};
}

/// The cubic spline of Monaghan and Lattanzio (1985).
template <class V>
INFALL_FUNCTION Pull<V> spline_pull(V const& mass, SplineDistance<V> const& distance) {
  using Real = Scalar<V>;
  auto const& [inverse_r, q, inverse_h] = distance;

  // The powers of h go with the coefficients, which a loop over pairs then computes once.
  V const inverse_h3 = inverse_h * inverse_h * inverse_h;
  V const q2 = q * q;
  V const inner_potential =
      Real(2.8) * inverse_h + q2 * (Real(-16.0 / 3) * inverse_h +
                                    q2 * (Real(9.6) * inverse_h + q * (Real(-6.4) * inverse_h)));
  V const inner_force =
      Real(32.0 / 3) * inverse_h3 + q2 * (Real(-38.4) * inverse_h3 + q * (Real(32) * inverse_h3));

  // What Newton's law loses, which beyond h is exactly 0.
  V const rest2 = (Real(1) - q) * (Real(1) - q);
  V const loss = rest2 * rest2 * inverse_r;
  constexpr Real c = 16.0 / 15;
  V const outer_potential = inverse_r - loss * (c + q * (c - 2 * c * q));
  V const outer_force =
      (inverse_r - loss * (c + q * (4 * c + 10 * c * q))) * (inverse_r * inverse_r);

  auto const inner = q < V(0.5);
  return {mass * select(inner, inner_potential, outer_potential),
          mass * select(inner, inner_force, outer_force)};
}

/// A third of what the tide of that `pull` has along the pair, above what it has across. By
/// Poisson's equation this is the force, less 4 pi / 3 times the density.
template <class V>
INFALL_FUNCTION V spline_stretch(V const& mass, SplineDistance<V> const& distance,
                                 Pull<V> const& pull) {
  using Real = Scalar<V>;
  auto const& [inverse_r, q, inverse_h] = distance;
  V const inner = q * q * (Real(25.6) - q * Real(32)) * (inverse_h * inverse_h * inverse_h);
  V const rest = (Real(1) - q) * q * inverse_r;
  return select(q < V(0.5), mass * inner,
                pull.force - mass * Real(64.0 / 3) * (rest * rest * rest));
}

template <class V>
INFALL_FUNCTION V inverse_support(V const& softening) {
  return Scalar<V>(1 / spline_support) / softening;
}

template <class V>
INFALL_FUNCTION Pull<V> pull(SofteningLaw law, V const& mass, V const& r2, V const& softening) {
  if (law.is_spline()) return spline_pull(mass, spline_distance(r2, inverse_support(softening)));
  return plummer_pull(mass, r2 + softening * softening);
}

template <class V>
INFALL_FUNCTION void add_pull(Quad<V>& field, Pull<V> const& pull, Triple<V> const& offset) {
  field.x += pull.force * offset.x;
  field.y += pull.force * offset.y;
  field.z += pull.force * offset.z;
  field.w += pull.potential;
}

}  // namespace infall
