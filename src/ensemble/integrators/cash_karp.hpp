#pragma once

#include <infall/ensemble.hpp>

#include "ensemble/integrators/tableau.hpp"

namespace infall::ensemble {

/// The fifth-order Runge-Kutta method of Cash and Karp (1990), with its fourth-order error
/// estimate.
struct CashKarp : InertialCoordinates {
  static constexpr int vectors = 2;
  static constexpr int cost = 5;
  static constexpr int most_solo = 3;
  static constexpr int stages = 6;

  static bool serves(EnsembleIntegrator name) { return name == EnsembleIntegrator::rkck; }
  static double default_step(EnsembleOptions const& /*options*/) { return HUGE_VAL; }
  static std::vector<double> constants(EnsembleOptions const& /*options*/) {
    tableau::Row const fifth{37.L / 378, 0, 250.L / 621, 125.L / 594, 0, 512.L / 1771};
    tableau::Row error{2825.L / 27648, 0, 18575.L / 48384, 13525.L / 55296, 277.L / 14336, 0.25L};
    for (int j = 0; j < stages; ++j) error[j] -= fifth[j];
    return tableau::flattened(
        {{},
         {1.L / 5},
         {3.L / 40, 9.L / 40},
         {3.L / 10, -9.L / 10, 6.L / 5},
         {-11.L / 54, 5.L / 2, -70.L / 27, 35.L / 27},
         {1631.L / 55296, 175.L / 512, 575.L / 13824, 44275.L / 110592, 253.L / 4096},
         fifth,
         error},
        stages);
  }

  template <class Crew, class N>
  static INFALL_FUNCTION void start(System<Crew> const& system, Coordinates<Crew, N>& coordinates) {
    coordinates.step = system.allowed_step(
        0.01 * rsqrt(accelerate(system, coordinates.x, coordinates.v, coordinates.a)));
  }

  /// The square of the largest relative error in a planet's motion about the star.
  template <class Crew, class N>
  static INFALL_FUNCTION Real squared_error(System<Crew> const& system,
                                            Coordinates<Crew, N> const& now,
                                            tableau::Stages<Crew, N> const& all, Real h) {
    Crew const& crew = system.crew;
    Triple<Real> dx[Crew::slots];
    Triple<Real> dv[Crew::slots];
    all.combine(system, now, h, stages + 1, stages,
                [&](int k, Triple<N> const& of_x, Triple<N> const& of_v) {
                  dx[k] = value_of(of_x);
                  dv[k] = value_of(of_v);
                });
    Triple<Real> const star_x = value_of(crew.of_body(now.x, 0));
    Triple<Real> const star_v = value_of(crew.of_body(now.v, 0));
    Triple<Real> const star_dx = crew.of_body(dx, 0);
    Triple<Real> const star_dv = crew.of_body(dv, 0);
    Real worst = 0.0;
    crew.each_planet([&](int k) {
      Real const inverse = rsqrt(norm2(value_of(now.x[k]) - star_x));
      Real const speed2 =
          norm2(value_of(now.v[k]) - star_v) + (system.star_mass + system.mass[k]) * inverse;
      Real const error =
          max(norm2(dx[k] - star_dx) * inverse * inverse, norm2(dv[k] - star_dv) / speed2);
      worst = max(worst, choose(crew.is_star(k), Real(0.0), error));
    });
    return crew.most(worst);
  }

  template <class Crew, class N>
  static INFALL_FUNCTION Verdict step(System<Crew> const& system, Coordinates<Crew, N> const& now,
                                      Coordinates<Crew, N>& next, Real h) {
    tableau::Stages<Crew, N> all;
    Real strongest = 0.0;
    INFALL_NO_UNROLL
    for (int stage = 0;; ++stage) {
      all.move(system, now, h, stage, stage, next);
      if (stage == stages) break;
      strongest = max(strongest, accelerate(system, next.x, next.v, all.a[stage]));
    }
    double const tolerance = system.physics.tolerance;
    Real const excess = squared_error(system, now, all, h) * (1 / (tolerance * tolerance));
    // The fourth root of the error, which square roots give, in place of the fifth.
    Real const factor = min(0.9 * rsqrt(sqrt(sqrt(excess))), Real(5.0));
    next.step = system.allowed_step(now.step * choose(factor > 0.2, factor, 0.2));
    Flag const is_rejected = !(excess <= 1.0) && next.step < now.step;
    return {!(excess <= 1.0) && is_too_long(h, strongest), is_rejected};
  }
};

}  // namespace infall::ensemble
