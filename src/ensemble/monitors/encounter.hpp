#pragma once

#include "ensemble/monitors/passage.hpp"

namespace infall::ensemble {

/// Two planets come within so many mutual Hill radii, (r1 + r2) / 2 ((m1 + m2) / 3 m0)^(1/3).
struct Encounter {
  static constexpr EventKind kind = EventKind::encounter;
  static constexpr SystemStatus status = SystemStatus::encounter;

  static Watch asked(EnsembleOptions const& options) {
    return {options.hill_radii ? options.on_encounter : Response::ignore,
            options.hill_radii.value_or(0)};
  }

  template <class Crew, class Report>
  static INFALL_FUNCTION void watch(Crew const& crew, Passage const& p, Watch const& asked,
                                    Report const& report) {
    crew.template each_pair<1>([&](int k, auto const& other) {
      Real const share = (p.system.mass[k] + other.of(p.system.mass)) * p.system.per_star_mass;
      // In sixth powers, which need no cube root.
      auto const is_within = [&](Frame const& frame, Real distance2) {
        Triple<Real> const star = crew.of_body(frame.x, 0);
        Real const reach = 0.5 * asked.limit *
                           (sqrt(norm2(frame.x[k] - star)) + sqrt(norm2(other.of(frame.x) - star)));
        Real const ratio = distance2 / (reach * reach);
        return 9.0 * ratio * ratio * ratio < share * share;
      };
      Approach const approach(p, k, other);
      Flag const is_near = is_within(p.after, approach.least) && other.is_first_visit;
      if (!any(is_near)) return;
      Flag const was_near = is_within(p.before, approach.at_start);
      report(is_near && (p.is_first || !was_near), crew.body(k), other.body, approach.least,
             approach.speed);
    });
  }
};

}  // namespace infall::ensemble
