#pragma once

#include <infall/ensemble.hpp>
#include <vector>

#include "ensemble/kernels/forces.hpp"

namespace infall::ensemble {

/// Gragg's modified midpoint rule, with four sub-steps and the final smoothing. Second order.
struct Midpoint : InertialCoordinates {
  static constexpr int vectors = 2;
  static constexpr int cost = 3;
  static constexpr int most_solo = 0;
  static constexpr int substeps = 4;

  static bool serves(EnsembleIntegrator name) { return name == EnsembleIntegrator::midpoint; }
  static double default_step(EnsembleOptions const& /*options*/) { return 0.005; }
  static std::vector<double> constants(EnsembleOptions const& /*options*/) { return {}; }

  template <class Crew, class N>
  static INFALL_FUNCTION void start(System<Crew> const& system, Coordinates<Crew, N>& coordinates) {
    coordinates.step = system.longest_step;
  }

  template <class Crew, class N>
  static INFALL_FUNCTION Verdict step(System<Crew> const& system, Coordinates<Crew, N> const& now,
                                      Coordinates<Crew, N>& next, Real h) {
    Real const small = h * (1.0 / substeps);
    Triple<N> last_x[Crew::slots];
    Triple<N> last_v[Crew::slots];
    system.crew.each([&](int k) {
      last_x[k] = next.x[k] = now.x[k];
      last_v[k] = next.v[k] = now.v[k];
    });
    Real strongest = 0.0;
    INFALL_NO_UNROLL
    for (int done = 0; done <= substeps; ++done) {
      strongest = max(strongest, accelerate(system, next.x, next.v, next.a));
      Real const leap = done == 0 || done == substeps ? small : 2.0 * small;
      auto const move = [&](Triple<N>& last, Triple<N>& latest, Triple<N> const& rate) {
        Triple<N> const further = last + rate * leap;
        last = latest;
        latest = done == substeps ? (further + latest) * Real(0.5) : further;
      };
      system.crew.each([&](int k) {
        move(last_x[k], next.x[k], next.v[k]);
        move(last_v[k], next.v[k], next.a[k]);
      });
    }
    next.step = now.step;
    return {is_too_long(small, 2.0 * strongest)};
  }
};

}  // namespace infall::ensemble
