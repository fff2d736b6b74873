#pragma once

#include <infall/ensemble.hpp>
#include <vector>

#include "ensemble/kernels/forces.hpp"

namespace infall::ensemble {

/// Fourth-order Hermite, corrected twice, with the position corrector that Swarm-NG uses.
struct Hermite : InertialCoordinates {
  static constexpr int vectors = 4;
  static constexpr int cost = 2;
  static constexpr int most_solo = 4;

  static bool serves(EnsembleIntegrator name) {
    return name == EnsembleIntegrator::hermite || name == EnsembleIntegrator::hermite_adaptive;
  }
  static double default_step(EnsembleOptions const& options) {
    return options.integrator == EnsembleIntegrator::hermite ? 0.01 : HUGE_VAL;
  }
  static std::vector<double> constants(EnsembleOptions const& /*options*/) { return {}; }

  /// The largest G m / r^3 of a pair, and the largest sum of that and v^2 / r^2. Unlike jerk over
  /// acceleration, the second is finite where the forces on a body cancel.
  struct Rates {
    Real strongest = 0.0;
    Real fastest = 0.0;
  };

  template <class Crew, class N>
  static INFALL_FUNCTION Rates evaluate(System<Crew> const& system, Coordinates<Crew, N>& p) {
    Crew const& crew = system.crew;
    Rates rates;
    crew.each([&](int k) { p.a[k] = p.jerk[k] = {}; });
    crew.template each_pair<0>([&](int k, auto const& other) {
      Triple<N> const d = other.of(p.x) - p.x[k];
      Triple<N> const u = other.of(p.v) - p.v[k];
      Real const mass = other.of(system.mass);
      N const inverse = inverse_distance(other, d);
      N const square = inverse * inverse;
      N const cube = square * inverse;
      Triple<N> const turning = u - d * (3.0 * square * dot(d, u));
      auto const pull = [&](int slot, N const& weight) {
        p.a[slot] = p.a[slot] + d * weight;
        p.jerk[slot] = p.jerk[slot] + turning * weight;
      };
      pull(k, mass * cube);
      if (other.is_mutual) pull(other.slot, -system.mass[k] * cube);
      Real const strength = (mass + system.mass[k]) * value_of(cube);
      rates.strongest = max(rates.strongest, strength);
      rates.fastest = max(rates.fastest, strength + norm2(value_of(u)) * value_of(square));
    });
    if constexpr (has_relativity<Crew>) {
      if (system.physics.inverse_c2 != 0) add_relativity(system, p, crew.most(rates.fastest));
    }
    return rates;
  }

  /// The term is small, so its values a moment before and after give it and its jerk well enough.
  template <class Crew, class N>
  static INFALL_FUNCTION void add_relativity(System<Crew> const& system, Coordinates<Crew, N>& p,
                                             Real fastest) {
    Crew const& crew = system.crew;
    Real const moment = 1e-4 * rsqrt(fastest);
    Triple<N> x[Crew::slots];
    Triple<N> v[Crew::slots];
    Triple<N> term[Crew::slots];
    Triple<N> earlier[Crew::slots];
    crew.each([&](int k) { term[k] = {}; });
    INFALL_NO_UNROLL
    for (int way = -1; way <= 1; way += 2) {
      crew.each([&](int k) {
        x[k] = p.x[k] + p.v[k] * (way * moment);
        v[k] = p.v[k] + p.a[k] * (way * moment);
        earlier[k] = term[k];
        term[k] = {};
      });
      add_post_newtonian(system, x, v, term);
    }
    crew.each([&](int k) {
      p.a[k] = p.a[k] + (term[k] + earlier[k]) * Real(0.5);
      p.jerk[k] = p.jerk[k] + (term[k] - earlier[k]) * (0.5 / moment);
    });
  }

  template <class Crew>
  static INFALL_FUNCTION Real next_step(System<Crew> const& system, Rates const& rates) {
    if (system.physics.eta == 0) return system.longest_step;
    return system.allowed_step(system.physics.eta * rsqrt(system.crew.most(rates.fastest)));
  }

  template <class Crew, class N>
  static INFALL_FUNCTION void start(System<Crew> const& system, Coordinates<Crew, N>& coordinates) {
    coordinates.step = next_step(system, evaluate(system, coordinates));
  }

  template <class Crew, class N>
  static INFALL_FUNCTION Verdict step(System<Crew> const& system, Coordinates<Crew, N> const& now,
                                      Coordinates<Crew, N>& next, Real h) {
    Crew const& crew = system.crew;
    Real const h2 = h * h;
    Real const h3 = h2 * h;
    crew.each([&](int k) {
      next.x[k] = now.x[k] + (now.v[k] * h + now.a[k] * (0.5 * h2) + now.jerk[k] * (1.0 / 6 * h3));
      next.v[k] = now.v[k] + (now.a[k] * h + now.jerk[k] * (0.5 * h2));
    });
    Rates rates;
    Real strongest = 0.0;
    INFALL_NO_UNROLL
    for (int pass = 0; pass < 2; ++pass) {
      rates = evaluate(system, next);
      // The first correction can throw a pair that has met far apart again.
      strongest = max(strongest, rates.strongest);
      crew.each([&](int k) {
        next.x[k] = now.x[k] + (now.v[k] * h + now.a[k] * (0.35 * h2) + next.a[k] * (0.15 * h2) +
                                now.jerk[k] * (0.05 * h3) - next.jerk[k] * (1.0 / 30 * h3));
        next.v[k] = now.v[k] + ((now.a[k] + next.a[k]) * (0.5 * h) +
                                (now.jerk[k] - next.jerk[k]) * (1.0 / 12 * h2));
      });
    }
    next.step = next_step(system, rates);
    return {is_too_long(h, crew.most(strongest))};
  }
};

}  // namespace infall::ensemble
