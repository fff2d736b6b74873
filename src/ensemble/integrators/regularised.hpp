#pragma once

#include <infall/ensemble.hpp>
#include <vector>

#include "ensemble/kernels/system.hpp"
#include "few_body/integration.hpp"

namespace infall::ensemble {

/// The few-body integrator of star clusters, without slow-down, so that phases hold. A step here is
/// as long as the monitors can follow, and takes as many regularised steps as it needs.
struct Regularised : InertialCoordinates {
  /// `a` is what rounding has left out of `x`, and each `jerk` holds the system's Memory.
  static constexpr int vectors = 4;
  static constexpr int cost = 40;
  static constexpr int most_solo = 0;

  static bool serves(EnsembleIntegrator name) { return name == EnsembleIntegrator::regularised; }
  static double default_step(EnsembleOptions const& /*options*/) { return HUGE_VAL; }
  static std::vector<double> constants(EnsembleOptions const& /*options*/) { return {}; }

  using Bodies = few_body::Bodies<Lanes, AnyCrew>;

  template <class N>
  struct Memory {
    N binding;
    N regularised_step;
    N least_step;
  };

  template <class N>
  static INFALL_FUNCTION void store(System<AnyCrew> const& system, Bodies const& bodies,
                                    Bodies::PhaseOf<N> const& phase, Real least_step,
                                    Coordinates<AnyCrew, N>& to) {
    // The share of the shortest time scale in which a cubic finds a closest approach.
    constexpr double step_share = 0.2;
    system.crew.each([&](int k) {
      to.x[k] = phase.x[k];
      to.v[k] = phase.v[k];
      to.a[k] = phase.x_low[k];
      to.jerk[k] = {phase.binding, N(phase.step), N(least_step)};
    });
    to.step = system.allowed_step(max(step_share * bodies.shortest_time(phase), least_step));
  }

  template <class N>
  static INFALL_OUTLINED void start(System<AnyCrew> const& system,
                                    Coordinates<AnyCrew, N>& coordinates) {
    few_body::NoSlowDown const unslowed;
    few_body::Isolation alone;
    Bodies const bodies{{}, system.crew, system.mass, unslowed, alone};
    Bodies::PhaseOf<N> phase;
    system.crew.each([&](int k) {
      phase.x[k] = coordinates.x[k];
      phase.x_low[k] = {};
      phase.v[k] = coordinates.v[k];
    });
    phase.step = 0.0;
    bodies.prepare(phase);
    store(system, bodies, phase, 0.0, coordinates);
  }

  template <class N>
  static INFALL_OUTLINED Verdict step(System<AnyCrew> const& system,
                                      Coordinates<AnyCrew, N> const& now,
                                      Coordinates<AnyCrew, N>& next, Real h) {
    constexpr int most_tries = 10000;
    few_body::NoSlowDown const unslowed;
    few_body::Isolation alone;
    Bodies const bodies{{}, system.crew, system.mass, unslowed, alone};
    Memory<N> const memory{now.jerk[0].x, now.jerk[0].y, now.jerk[0].z};
    Bodies::PhaseOf<N> phase;
    system.crew.each([&](int k) {
      phase.x[k] = now.x[k];
      phase.x_low[k] = now.a[k];
      phase.v[k] = now.v[k];
    });
    phase.binding = memory.binding;
    phase.step = value_of(memory.regularised_step);

    few_body::Integration<Bodies, N> steps(bodies, phase, h, system.physics.tolerance);
    INFALL_NO_UNROLL
    for (int tries = 0; tries < most_tries && steps.is_running(); ++tries) steps.try_step();
    // A passage that is far shorter than the longest step or the time so far, as in a head-on fall,
    // is within one step. Steps that ended deep in it would cost a light body digits of its energy.
    Real const least_step = max(value_of(memory.least_step) + 1e-12 * abs(h), 1e-6 * abs(h));
    store(system, bodies, phase, least_step, next);
    return {!steps.has_landed()};
  }
};

}  // namespace infall::ensemble
