#pragma once

#include <infall/ensemble.hpp>
#include <vector>

#include "ensemble/kernels/forces.hpp"

namespace infall::ensemble {

/// Kick, drift, kick. With an `eta`, the geometric mean of two successive steps is that share of
/// the dynamical time between them, which keeps the method reversible.
struct Verlet : InertialCoordinates {
  static constexpr int vectors = 3;
  static constexpr int cost = 1;
  static constexpr int most_solo = 3;

  static bool serves(EnsembleIntegrator name) { return name == EnsembleIntegrator::verlet; }
  static double default_step(EnsembleOptions const& options) {
    return options.eta ? HUGE_VAL : 0.002;
  }
  static std::vector<double> constants(EnsembleOptions const& /*options*/) { return {}; }

  template <class Crew>
  static INFALL_FUNCTION Real mean_step(System<Crew> const& system, Real strongest) {
    return system.allowed_step(system.physics.eta * rsqrt(strongest));
  }

  template <class Crew, class N>
  static INFALL_FUNCTION void start(System<Crew> const& system, Coordinates<Crew, N>& coordinates) {
    Real const strongest = accelerate(system, coordinates.x, coordinates.v, coordinates.a);
    coordinates.step = system.physics.eta == 0 ? system.longest_step : mean_step(system, strongest);
  }

  template <class Crew, class N>
  static INFALL_FUNCTION Verdict step(System<Crew> const& system, Coordinates<Crew, N> const& now,
                                      Coordinates<Crew, N>& next, Real h) {
    Real const half = 0.5 * h;
    system.crew.each([&](int k) {
      next.x[k] = now.x[k] + (now.v[k] + now.a[k] * half) * h;
      next.v[k] = now.v[k] + now.a[k] * h;  // For the post-Newtonian term.
    });
    Real const strongest = accelerate(system, next.x, next.v, next.a);
    system.crew.each([&](int k) { next.v[k] = now.v[k] + (now.a[k] + next.a[k]) * half; });
    next.step = now.step;
    if (system.physics.eta != 0) {
      Real const mean = mean_step(system, strongest);
      next.step = system.allowed_step(mean * (mean / now.step));
    }
    return {is_too_long(h, strongest)};
  }
};

}  // namespace infall::ensemble
