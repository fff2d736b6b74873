#pragma once

#include "ensemble/monitors/passage.hpp"

namespace infall::ensemble {

/// Two planets' osculating orbits about the star come to share a range of distance.
struct Crossing {
  static constexpr EventKind kind = EventKind::crossing;
  static constexpr SystemStatus status = SystemStatus::crossing;

  static Watch asked(EnsembleOptions const& options) { return {options.on_crossing, 0}; }

  template <class Crew>
  struct Ranges {
    Real pericentre[Crew::slots];
    Real per_apocentre[Crew::slots];  ///< Negative on a hyperbola.

    INFALL_FUNCTION Ranges(Crew const& crew, Passage const& p, Frame const& frame) {
      Triple<Real> const star_x = crew.of_body(frame.x, 0);
      Triple<Real> const star_v = crew.of_body(frame.v, 0);
      crew.each_planet([&](int k) {
        Triple<Real> const x = frame.x[k] - star_x;
        Triple<Real> const v = frame.v[k] - star_v;
        Real const per_mu = 1.0 / (p.system.star_mass + p.system.mass[k]);
        Real const latus = norm2(cross(x, v)) * per_mu;
        Real const per_axis = 2.0 * rsqrt(norm2(x)) - norm2(v) * per_mu;
        Real const shrink = 1.0 / (1.0 + sqrt(abs(1.0 - latus * per_axis)));
        pericentre[k] = latus * shrink;
        per_apocentre[k] = per_axis * shrink;
      });
    }

    template <class Other>
    [[nodiscard]] INFALL_FUNCTION Flag overlap(int k, Other const& other) const {
      return max(pericentre[k] * other.of(per_apocentre), other.of(pericentre) * per_apocentre[k]) <
             1.0;
    }
  };

  template <class Crew, class Report>
  static INFALL_FUNCTION void watch(Crew const& crew, Passage const& p, Watch const& /*asked*/,
                                    Report const& report) {
    Ranges<Crew> const before(crew, p, p.before);
    Ranges<Crew> const after(crew, p, p.after);
    crew.template each_pair<1>([&](int k, auto const& other) {
      Flag const crossed = before.overlap(k, other);
      Flag const crosses = after.overlap(k, other);
      Real const distance2 = norm2(other.of(p.after.x) - p.after.x[k]);
      Real const speed2 = norm2(other.of(p.after.v) - p.after.v[k]);
      report(crosses && other.is_first_visit && (p.is_first || !crossed), crew.body(k), other.body,
             distance2, speed2);
    });
  }
};

}  // namespace infall::ensemble
