#pragma once

#include "ensemble/monitors/passage.hpp"

namespace infall::ensemble {

/// Two bodies come within the sum of their radii, or within a given distance if that is more.
struct Collision {
  static constexpr EventKind kind = EventKind::collision;
  static constexpr SystemStatus status = SystemStatus::collision;

  static Watch asked(EnsembleOptions const& options) {
    return {options.on_collision, options.collision_distance};
  }

  /// The square of the least distance within the step. A cubic cannot follow two bodies that swing
  /// round each other in one step, as they may with `wh`, so those are taken along their conic.
  template <class Other>
  static INFALL_FUNCTION Real least(Passage const& p, int k, Other const& other,
                                    Approach const& approach) {
    Real const mu = p.system.mass[k] + other.of(p.system.mass);
    Real const fall = p.h * p.h * mu;
    Real const nearer = min(approach.at_start, approach.at_end);
    Flag const swings = approach.turns && fall * fall > 0.01 * nearer * nearer * nearer;
    if (!any(swings)) return approach.least;
    Triple<Real> const d = other.of(p.after.x) - p.after.x[k];
    Triple<Real> const u = other.of(p.after.v) - p.after.v[k];
    Real const latus = norm2(cross(d, u)) / mu;
    Real const per_axis = 2.0 * rsqrt(approach.at_end) - approach.speed / mu;
    Real const pericentre = latus / (1.0 + sqrt(max(1.0 - latus * per_axis, Real(0.0))));
    return choose(swings, min(pericentre * pericentre, nearer), approach.least);
  }

  template <class Crew, class Report>
  static INFALL_FUNCTION void watch(Crew const& crew, Passage const& p, Watch const& asked,
                                    Report const& report) {
    // A merged body may overlap a third from its start.
    Flag const is_any_new = p.is_first || Flag(asked.response == Response::merge);
    crew.template each_pair<0>([&](int k, auto const& other) {
      Real const reach = max(p.radius[k] + other.of(p.radius), Real(asked.limit));
      Approach const approach(p, k, other);
      Real const within = least(p, k, other, approach);
      Real const distance2 = choose(is_any_new, min(within, approach.at_start), within);
      report(distance2 < reach * reach && other.is_first_visit &&
                 (is_any_new || approach.at_start >= reach * reach),
             crew.body(k), other.body, distance2, approach.speed);
    });
  }
};

}  // namespace infall::ensemble
