#pragma once

// What a monitor is given. all.hpp says what it provides.

#include <infall/ensemble.hpp>

#include "ensemble/kernels/system.hpp"

namespace infall::ensemble {

/// The bodies' own positions and velocities at one time.
struct Frame {
  Triple<Real> x[AnyCrew::slots];
  Triple<Real> v[AnyCrew::slots];
};

/// One step of a system.
struct Passage {
  System<AnyCrew> system;
  Real radius[AnyCrew::slots];
  Frame before;
  Frame after;
  Real h;
  Flag is_first;  ///< A condition that held from the start counts as becoming true in this step.
};

/// What the user asks of a monitor.
struct Watch {
  Response response;
  double limit;
};

/// How near two bodies come within a step. All but `turns` are squares.
struct Approach {
  Real at_start;
  Real at_end;
  Real least;
  Real speed;
  Flag turns;

  /// Between the ends, by the cubic through their relative positions and velocities.
  template <class Other>
  INFALL_FUNCTION Approach(Passage const& p, int k, Other const& other) {
    Triple<Real> const d0 = other.of(p.before.x) - p.before.x[k];
    Triple<Real> const u0 = other.of(p.before.v) - p.before.v[k];
    Triple<Real> const d1 = other.of(p.after.x) - p.after.x[k];
    Triple<Real> const u1 = other.of(p.after.v) - p.after.v[k];
    Real const closing = p.h * dot(d0, u0);
    Real const opening = p.h * dot(d1, u1);
    turns = closing < 0.0 && opening > 0.0;
    Real const s = closing / choose(turns, closing - opening, 1.0);
    Real const rest = 1.0 - s;
    Triple<Real> const between =
        d0 + (d1 - d0) * (s * s * (3.0 - 2.0 * s)) + (u0 * rest - u1 * s) * (s * rest * p.h);
    at_start = norm2(d0);
    at_end = norm2(d1);
    least = choose(turns, min(norm2(between), at_end), at_end);
    least = choose(p.is_first, min(least, at_start), least);
    speed = norm2(u1);
  }
};

}  // namespace infall::ensemble
