#pragma once

#include <infall/ensemble.hpp>
#include <vector>

#include "ensemble/kernels/forces.hpp"
#include "few_body/kepler.hpp"

namespace infall::ensemble {

/// The Wisdom-Holman map in the democratic heliocentric coordinates of Duncan, Levison and Lee
/// (1998). Planets have positions about the star and velocities about the barycentre, and the
/// star's slot holds the barycentre.
struct WisdomHolman {
  static constexpr int vectors = 3;
  static constexpr int cost = 1;
  static constexpr int most_solo = 5;

  static bool serves(EnsembleIntegrator name) { return name == EnsembleIntegrator::wh; }
  static double default_step(EnsembleOptions const& /*options*/) { return 0.25; }
  static std::vector<double> constants(EnsembleOptions const& /*options*/) { return {}; }

  /// Sets the accelerations that the Kepler orbits leave out.
  template <class Crew, class N>
  static INFALL_FUNCTION Real perturb(System<Crew> const& system, Coordinates<Crew, N>& p) {
    Real const strongest = attract<1>(system, p.x, p.a);
    if (system.physics.inverse_c2 == 0) return strongest;
    Triple<N> const reflex = system.moment_of_planets(p.v) * system.per_star_mass;
    system.crew.each_planet([&](int k) {
      PostNewtonian<N> const term(system.star_mass, system.physics.inverse_c2, p.x[k],
                                  p.v[k] + reflex);
      p.a[k] = choose(system.crew.is_star(k), p.a[k], p.a[k] + term.acceleration());
    });
    return strongest;
  }

  template <class Crew, class N>
  static INFALL_FUNCTION void start(System<Crew> const& system, Coordinates<Crew, N>& p) {
    Crew const& crew = system.crew;
    Triple<N> const star = crew.of_body(p.x, 0);
    Triple<N> const centre = system.moment(p.x) * system.per_total_mass;
    Triple<N> const drift = system.moment(p.v) * system.per_total_mass;
    crew.each([&](int k) {
      p.x[k] = choose(crew.is_star(k), centre, p.x[k] - star);
      p.v[k] = choose(crew.is_star(k), drift, p.v[k] - drift);
    });
    perturb(system, p);
    p.step = system.longest_step;
  }

  template <class Crew, class N, class Put>
  static INFALL_FUNCTION void observe(System<Crew> const& system, Coordinates<Crew, N> const& p,
                                      Put const& put) {
    Crew const& crew = system.crew;
    Triple<N> const drift = crew.of_body(p.v, 0);
    Triple<N> const star_x =
        crew.of_body(p.x, 0) - system.moment_of_planets(p.x) * system.per_total_mass;
    Triple<N> const star_v = drift - system.moment_of_planets(p.v) * system.per_star_mass;
    crew.each([&](int k) {
      put(k, choose(crew.is_star(k), star_x, star_x + p.x[k]),
          choose(crew.is_star(k), star_v, drift + p.v[k]));
    });
  }

  /// Whether a planet is within two steps of a pericentre that is nearer than the star moves in a
  /// step. Its Kepler orbit then means nothing.
  static INFALL_FUNCTION Flag is_plunge(Real mu, Triple<Real> const& x, Triple<Real> const& v,
                                        Triple<Real> const& jump, Real h) {
    Real const momentum2 = norm2(cross(x, v));
    return momentum2 * momentum2 < 16.0 * mu * mu * norm2(jump) &&
           norm2(x) < 16.0 * norm2(v * (0.5 * h) + jump);
  }

  template <class Crew, class N>
  static INFALL_FUNCTION Verdict step(System<Crew> const& system, Coordinates<Crew, N> const& now,
                                      Coordinates<Crew, N>& next, Real h) {
    Crew const& crew = system.crew;
    Real const half = 0.5 * h;
    Real const mu = system.star_mass;
    Triple<N> jump = system.moment_of_planets(now.v) * (half * system.per_star_mass);
    Flag plunges = false;
    next.x[0] = now.x[0] + now.v[0] * h;
    next.v[0] = now.v[0];
    crew.each_planet([&](int k) {
      Triple<N> x = now.x[k] + jump;
      Triple<N> v = now.v[k] + now.a[k] * half;
      plunges = plunges ||
                (crew.is_planet(k) && is_plunge(mu, value_of(x), value_of(v), value_of(jump), h));
      few_body::Kepler<Lanes>::drift(mu, h, crew.is_star(k), x, v);
      next.x[k] = choose(crew.is_star(k), next.x[0], x);
      next.v[k] = choose(crew.is_star(k), next.v[0], v);
    });
    Real const strongest = perturb(system, next);
    crew.each_planet([&](int k) { next.v[k] = next.v[k] + next.a[k] * half; });
    // The jump moves all planets alike, and so leaves their pulls on each other as they are.
    jump = system.moment_of_planets(next.v) * (half * system.per_star_mass);
    crew.each_planet(
        [&](int k) { next.x[k] = choose(crew.is_star(k), next.x[k], next.x[k] + jump); });
    next.step = now.step;
    return {anywhere(crew, plunges) || is_too_long(h, strongest)};
  }
};

}  // namespace infall::ensemble
