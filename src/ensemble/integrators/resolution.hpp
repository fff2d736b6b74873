#pragma once

// What a step of Wisdom and Holman's map cannot follow. Its kicks sample the perturbations, so
// these must be small, and must change little within a step. Each test has a cheap part, which
// spares an ordinary step the rest.

#include "ensemble/integrators/jacobi.hpp"

namespace infall::ensemble::resolution {

/// The relative change of an orbit that one step may get wrong.
inline constexpr double tolerance = 1e-3;

/// Whether the kick of a step moves an orbit by over a hundredth of its size, or by over a ninth of
/// its circular speed. It is then no perturbation, and its error of second order is over the
/// tolerance.
INFALL_FUNCTION Flag is_overpowered(Real h, Real mu, Triple<Real> const& x, Triple<Real> const& a) {
  Real const r2 = norm2(x);
  Real const kick2 = h * h * norm2(a);
  Real const most = 12 * tolerance * mu;
  return h * h * kick2 > 1e-4 * r2 || kick2 * kick2 * r2 > most * most;
}

/// Whether two bodies that ended `d` apart, and whose separation changed by `chord`, passed too
/// quickly for the kicks to sum their impulse. `stride` is how far they went together.
INFALL_FUNCTION Flag is_missed_flyby(Real h, Real mu, Triple<Real> const& d,
                                     Triple<Real> const& chord, Triple<Real> const& stride) {
  Real const length2 = norm2(chord);
  Flag const is_near = norm2(d) < 2.0 * length2;
  if (!any(is_near)) return false;
  Real const back = min(max(dot(d, chord) / length2, Real(0.0)), Real(1.0));
  Real const impact2 = norm2(d - chord * back);
  // The impulse is 2 mu / (b u). The trapezoid rule misses 1.2% of it if its points are b apart,
  // and 21% if they are twice as far.
  Real const coarseness = length2 / impact2;
  Real const missed = 2.0 * mu * h * h * min(0.013 * coarseness * coarseness, Real(1.0));
  return is_near && impact2 < length2 &&
         missed * missed > tolerance * tolerance * impact2 * length2 * norm2(stride);
}

/// Whether the step is long for the place on its orbit at which a body ended.
INFALL_FUNCTION Flag is_hurried(Real h, Real mu, Triple<Real> const& x, Triple<Real> const& v) {
  Real const r2 = norm2(x);
  Real const fall = h * h * mu;
  return h * h * norm2(v) > 0.25 * r2 || fall * fall > 0.0625 * r2 * r2 * r2;
}

/// An orbit at the end of a hurried step.
struct HurriedOrbit {
  Real mu;
  Triple<Real> x, v, a;
  /// How far its centre is from being one Newtonian point: the offset of the partners from their
  /// groups' centres, and the gravitational radius.
  Real blur;
  Flag was_closing;

  [[nodiscard]] INFALL_FUNCTION Flag is_lost(Real h) const {
    Real const r2 = norm2(x);
    Real const per_axis = 2.0 * rsqrt(r2) - norm2(v) / mu;
    Real const latus = norm2(cross(x, v)) / mu;
    Real const e = sqrt(max(1.0 - latus * per_axis, Real(0.0)));
    Real const q = latus / (1.0 + e);
    // The step, in the time that it takes to turn a radian at the pericentre.
    Real const pace = abs(h) * sqrt(mu * latus) / (q * q);
    Flag const has_passed = was_closing && h * dot(x, v) > 0.0;
    Flag const is_head_on = q * q < 1e-24 * r2;
    // The potential that the blur adds at the pericentre, against the orbit's energy.
    Flag const is_plunge =
        pace > 1.0 && blur * pace > tolerance * q * max(abs(1.0 - e), Real(0.01));
    // Under four steps an orbit, the kicks do not average over it.
    Flag const is_aliased =
        h * h * mu * per_axis * per_axis * per_axis > 2.5 && norm2(a) * r2 * r2 > 1e-24 * mu * mu;
    return (has_passed && (is_head_on || is_plunge)) || is_aliased;
  }
};

}  // namespace infall::ensemble::resolution
