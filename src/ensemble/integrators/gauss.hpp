#pragma once

#include <cmath>
#include <infall/ensemble.hpp>
#include <numbers>

#include "ensemble/integrators/tableau.hpp"

namespace infall::ensemble {

/// Implicit Gauss-Legendre collocation: symplectic, and of twice the order that it has stages.
struct Gauss : InertialCoordinates {
  static constexpr int vectors = 2;
  static constexpr int cost = 40;
  static constexpr int most_solo = 0;
  static constexpr int max_sweeps = 40;

  static bool serves(EnsembleIntegrator name) { return name == EnsembleIntegrator::gauss; }
  static double default_step(EnsembleOptions const& options) {
    return std::array{0.002, 0.02, 0.05, 0.1, 0.2, 0.25}.at(options.gauss_stages - 1);
  }

  /// The roots of Legendre's polynomial, moved to [0, 1].
  static tableau::Row nodes(int stages) {
    tableau::Row roots{};
    for (int i = 0; i < stages; ++i) {
      long double x = -std::cos(std::numbers::pi * (i + 0.75) / (stages + 0.5));
      for (int newton = 0; newton < 8; ++newton) {
        long double lower = 1;
        long double value = x;
        for (int n = 2; n <= stages; ++n) {
          lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
        }
        x -= value * (x * x - 1) / (stages * (x * value - lower));
      }
      roots[i] = (x + 1) / 2;
    }
    return roots;
  }

  /// Each coefficient is the integral of a Lagrange polynomial up to a node, or to 1.
  static std::vector<double> constants(EnsembleOptions const& options) {
    int const stages = options.gauss_stages;
    tableau::Row const c = nodes(stages);
    std::vector<tableau::Row> rows(stages + 1);
    for (int j = 0; j < stages; ++j) {
      tableau::Row polynomial{1};
      for (int k = 0; k < stages; ++k) {
        for (int power = stages - 1; k != j && power >= 0; --power) {
          long double const raised = power > 0 ? polynomial[power - 1] : 0;
          polynomial[power] = (raised - c[k] * polynomial[power]) / (c[j] - c[k]);
        }
      }
      for (int i = 0; i <= stages; ++i) {
        for (int power = stages - 1; power >= 0; --power) {
          rows[i][j] = (rows[i][j] + polynomial[power] / (power + 1)) * (i < stages ? c[i] : 1);
        }
      }
    }
    return tableau::flattened(rows, stages);
  }

  template <class Crew, class N>
  static INFALL_FUNCTION void start(System<Crew> const& system, Coordinates<Crew, N>& coordinates) {
    coordinates.step = system.longest_step;
  }

  template <class Crew, class N>
  static INFALL_FUNCTION Verdict step(System<Crew> const& system, Coordinates<Crew, N> const& now,
                                      Coordinates<Crew, N>& next, Real h) {
    Crew const& crew = system.crew;
    int const stages = system.physics.stages;
    tableau::Stages<Crew, N> all;
    Real strongest = accelerate(system, now.x, now.v, next.a);
    INFALL_NO_UNROLL
    for (int stage = 0; stage < stages; ++stage) {
      crew.each([&](int k) { all.a[stage][k] = next.a[k]; });
    }
    // Fixed-point sweeps, until only rounding changes the accelerations.
    Flag is_settled = false;
    Real last_change = HUGE_VAL;
    INFALL_NO_UNROLL
    for (int sweep = 0; sweep < max_sweeps && any(!is_settled); ++sweep) {
      Real change = 0.0;
      Real size = 0.0;
      INFALL_NO_UNROLL
      for (int stage = 0; stage < stages; ++stage) {
        all.move(system, now, h, stage, stages, next);
        Real const strength = accelerate(system, next.x, next.v, next.a);
        strongest = choose(is_settled, strongest, max(strongest, strength));
        crew.each([&](int k) {
          change = max(change, norm2(value_of(next.a[k] - all.a[stage][k])));
          size = max(size, norm2(value_of(next.a[k])));
          all.a[stage][k] = choose(is_settled, all.a[stage][k], next.a[k]);
        });
      }
      change = crew.most(change);
      size = crew.most(size);
      is_settled = is_settled || !(change > 1e-32 * size) ||
                   (change >= last_change && change < 1e-18 * size);
      last_change = change;
    }
    all.move(system, now, h, stages, stages, next);
    next.step = now.step;
    return {!is_settled || is_too_long(h, strongest * (1.0 / stages))};
  }
};

}  // namespace infall::ensemble
