#pragma once

#include "ensemble/monitors/passage.hpp"

namespace infall::ensemble {

/// A body's party is far from the barycentre of the other bodies, receding from it and unbound, and
/// is the lighter of the two sides. The party is the body with any close companions: those that are
/// bound to it, and less than half as far away as the barycentre of all.
struct Ejection {
  static constexpr EventKind kind = EventKind::ejection;
  static constexpr SystemStatus status = SystemStatus::ejected;

  static Watch asked(EnsembleOptions const& options) {
    return {options.escape_radius ? options.on_ejection : Response::ignore,
            options.escape_radius.value_or(0)};
  }

  template <class Crew>
  static INFALL_FUNCTION Triple<Real> mean(Crew const& crew, Passage const& p,
                                           Triple<Real> const* vectors) {
    Triple<Real> own{};
    crew.each(
        [&](int k) { own = own + choose(crew.exists(k), vectors[k] * p.system.mass[k], {}); });
    return crew.sum(own) * p.system.per_total_mass;
  }

  /// Its mass, and its moments about the body.
  struct Party {
    Real mass;
    Triple<Real> x;
    Triple<Real> v;

    INFALL_FUNCTION void include(Real more, Triple<Real> const& d, Triple<Real> const& u) {
      mass = mass + more;
      x = x + d * more;
      v = v + u * more;
    }
  };

  template <class Crew>
  struct Flights {
    Flag is_out[Crew::slots];
    Real distance2[Crew::slots];
    Real speed2[Crew::slots];

    INFALL_FUNCTION Flights(Crew const& crew, Passage const& p, Frame const& frame, double radius) {
      Triple<Real> const centre = mean(crew, p, frame.x);
      Triple<Real> const drift = mean(crew, p, frame.v);
      Real mass[Crew::slots];
      Real reach2[Crew::slots];
      Party parties[Crew::slots];
      crew.each([&](int k) {
        // Of two equal sides, the star's stays.
        mass[k] = p.system.mass[k] * choose(crew.is_star(k), Real(1 + 1e-12), 1.0);
        reach2[k] = 0.25 * norm2(frame.x[k] - centre);
        parties[k] = {mass[k], {}, {}};
      });
      crew.template each_pair<0>([&](int k, auto const& other) {
        Triple<Real> const d = other.of(frame.x) - frame.x[k];
        Triple<Real> const u = other.of(frame.v) - frame.v[k];
        Real const its = other.of(mass);
        Real const mu = its + mass[k];
        Flag const is_bound = Flag(other.counts) && norm2(u) * norm2(u) * norm2(d) < 4.0 * mu * mu;
        parties[k].include(choose(is_bound && norm2(d) < reach2[k], its, 0.0), d, u);
        if (!other.is_mutual) return;
        parties[other.slot].include(choose(is_bound && norm2(d) < reach2[other.slot], mass[k], 0.0),
                                    d * Real(-1.0), u * Real(-1.0));
      });
      crew.each([&](int k) {
        Party const& party = parties[k];
        Real const share = party.mass * p.system.per_total_mass;
        Real const per_mass = choose(party.mass > 0.0, 1.0 / party.mass, 0.0);
        Real const lever = 1.0 / (1.0 - min(share, Real(0.5)));
        Triple<Real> const x = (frame.x[k] - centre + party.x * per_mass) * lever;
        Triple<Real> const v = (frame.v[k] - drift + party.v * per_mass) * lever;
        distance2[k] = norm2(x);
        speed2[k] = norm2(v);
        // Twice the kinetic over the potential energy. Nearly parabolic counts as unbound.
        Real const ratio = speed2[k] * p.system.per_total_mass;
        is_out[k] = Flag(crew.exists(k)) && share < 0.5 + 1e-15 &&
                    distance2[k] >= radius * radius && p.h * dot(x, v) > 0.0 &&
                    ratio * ratio * distance2[k] > 3.9992;
      });
    }
  };

  template <class Crew, class Report>
  static INFALL_FUNCTION void watch(Crew const& crew, Passage const& p, Watch const& asked,
                                    Report const& report) {
    // A party that is out is at least half the radius from the barycentre, and its bodies a third.
    Triple<Real> const centre = mean(crew, p, p.after.x);
    Flag is_far = false;
    crew.each([&](int k) {
      is_far = is_far || 9.0 * norm2(p.after.x[k] - centre) >= asked.limit * asked.limit;
    });
    if (!any(is_far)) return;
    Flights<Crew> const now(crew, p, p.after, asked.limit);
    Flag is_any_out = false;
    crew.each([&](int k) { is_any_out = is_any_out || now.is_out[k]; });
    if (!any(is_any_out)) return;
    Flights<Crew> const then(crew, p, p.before, asked.limit);
    crew.each([&](int k) {
      report(now.is_out[k] && (p.is_first || !then.is_out[k]), crew.body(k), -1, now.distance2[k],
             now.speed2[k]);
    });
  }
};

}  // namespace infall::ensemble
