#pragma once

#include <infall/ensemble.hpp>
#include <numbers>
#include <vector>

#include "ensemble/integrators/resolution.hpp"
#include "ensemble/kernels/forces.hpp"
#include "few_body/kepler.hpp"

namespace infall::ensemble {

/// The map of Wisdom and Holman (1991) in the coordinates of jacobi.hpp, with the barycentre in the
/// star's slot. Its state differs from the real one by a symplectic corrector (Wisdom, Holman and
/// Touma 1996), which removes the error that is of first order in the perturbations.
struct WisdomHolman {
  static constexpr int vectors = 3;
  static constexpr int cost = 1;
  static constexpr int most_solo = 5;
  static constexpr bool is_corrected = true;

  static bool serves(EnsembleIntegrator name) { return name == EnsembleIntegrator::wh; }
  static double default_step(EnsembleOptions const& /*options*/) { return 0.25; }

  /// Runs of `constants`, in which a stage is the length of a drift and then that of a kick.
  struct Stages {
    int first;
    int count;
  };
  static constexpr int corrector_stages = 5;
  static constexpr int gauss_stages = 3;

  /// The kicks of the map sum the perturbation f by the trapezoid rule, which by Euler and
  /// Maclaurin errs by h^2 f' / 12 - h^4 f''' / 720. The corrector takes that away, with kicks at a
  /// quarter and a half of a step to either side. Then come the two nodes of Gauss's rule.
  static std::vector<double> constants(EnsembleOptions const& /*options*/) {
    double const near = -14.0 / 45;
    double const far = 13.0 / 180;
    double const node = 0.5 - 0.5 * std::numbers::inv_sqrt3;
    // clang-format off
    return {-0.5, -far,  0.25, -near,  0.5, near,  0.25, far,  -0.5, 0,
            node, 0.5,  1 - 2 * node, 0.5,  node, 0};
    // clang-format on
  }

  /// Sets the accelerations that the Kepler orbits leave out, for bodies that are at `y` from the
  /// star and have moved by `moved` in the step. Returns where a pair is unresolved.
  template <class Crew, class N>
  static INFALL_FUNCTION Flag perturb(System<Crew> const& system, Coordinates<Crew, N>& p,
                                      Triple<N> const* y, Triple<Real> const* moved, Real h) {
    Crew const& crew = system.crew;
    Flag is_lost = false;
    crew.each([&](int k) { p.a[k] = {}; });
    crew.template each_pair<1>([&](int k, auto const& other) {
      Triple<N> const d = other.of(y) - y[k];
      Real const mass = other.of(system.mass);
      N const inverse = inverse_distance(other, d);
      N const cube = inverse * inverse * inverse;
      p.a[k] = p.a[k] + d * (mass * cube);
      if (other.is_mutual) p.a[other.slot] = p.a[other.slot] - d * (system.mass[k] * cube);

      Real const mu = mass + system.mass[k];
      Triple<Real> const chord = other.of(moved) - moved[k];
      Flag const is_missed =
          resolution::is_missed_flyby(h, mu, value_of(d), chord, moved[k] + chord * Real(0.5));
      is_lost = is_lost || (Flag(other.counts) && !jacobi::are_partners(system, k, other) &&
                            (is_missed || is_too_long(h, mu * value_of(cube))));
    });

    // The pull within the innermost orbit is all in its Kepler motion.
    auto const is_innermost = [](int k) { return is_solo<Crew> && k == 1; };
    auto const field = [&](int k, Triple<N> const& x) {
      N const inverse = rsqrt(choose(crew.is_star(k), N(1.0), norm2(x)));
      return choose(crew.is_star(k), Triple<N>{}, x * (inverse * inverse * inverse));
    };
    Triple<N> on_star{};
    crew.each_planet([&](int k) {
      if (is_innermost(k)) return;
      Triple<N> const pull = field(k, y[k]);
      p.a[k] = p.a[k] - pull * system.star_mass;
      on_star = on_star + choose(crew.is_planet(k), pull * system.mass[k], {});
    });
    crew.set_body(p.a, 0, crew.sum(on_star));
    if constexpr (has_relativity<Crew>) {
      if (system.physics.inverse_c2 != 0) {
        Triple<N> u[Crew::slots];
        jacobi::to_bodies(system, p.v, u);
        add_post_newtonian(system, y, u, p.a);
      }
    }
    jacobi::to_orbits(system, p.a);
    // Only relativity moves the barycentre.
    if (!has_relativity<Crew> || system.physics.inverse_c2 == 0) crew.set_body(p.a, 0, Triple<N>{});
    crew.each_planet([&](int k) {
      if (!is_innermost(k)) p.a[k] = p.a[k] + field(k, p.x[k]) * system.orbit_mass[k];
    });
    return is_lost;
  }

  /// Where the step that has just ended was too long for an orbit.
  template <class Crew, class N>
  static INFALL_FUNCTION Flag loses_orbit(System<Crew> const& system, Coordinates<Crew, N> const& p,
                                          Triple<N> const* y, Flag const* was_closing, Real h) {
    Crew const& crew = system.crew;
    auto const is_hurried = [&](int k) {
      return crew.is_planet(k) &&
             resolution::is_hurried(h, system.orbit_mass[k], value_of(p.x[k]), value_of(p.v[k]));
    };
    Flag is_lost = false;
    Flag is_any_hurried = false;
    crew.each_planet([&](int k) {
      is_lost = is_lost || (crew.is_planet(k) &&
                            resolution::is_overpowered(h, system.orbit_mass[k], value_of(p.x[k]),
                                                       value_of(p.a[k])));
      is_any_hurried = is_any_hurried || is_hurried(k);
    });
    if (!any(is_any_hurried)) return is_lost;

    Triple<Real> offset[Crew::slots];
    crew.each([&](int k) { offset[k] = value_of(y[k] - p.x[k]); });
    if (!system.is_chain()) {
      crew.each_number([&](int body) {
        Triple<Real> const partner = value_of(crew.of_body(y, system.partner_of(body)));
        crew.set_body(offset, body, crew.of_body(offset, body) - partner);
      });
    }
    crew.each_planet([&](int k) {
      Real const mu = system.orbit_mass[k];
      Real const blur = sqrt(norm2(offset[k])) + mu * system.physics.inverse_c2;
      resolution::HurriedOrbit const orbit{
          mu, value_of(p.x[k]), value_of(p.v[k]), value_of(p.a[k]), blur, was_closing[k]};
      is_lost = is_lost || (is_hurried(k) && orbit.is_lost(h));
    });
    return is_lost;
  }

  /// Follows the Kepler orbits for a time `h`, and sets the perturbations there. Returns where the
  /// kicks before and after cannot stand for what happened between them.
  template <class Crew, class N>
  static INFALL_FUNCTION Flag drift_inline(System<Crew> const& system, Coordinates<Crew, N>& p,
                                           Real h) {
    Crew const& crew = system.crew;
    Triple<Real> chord[Crew::slots];
    Flag was_closing[Crew::slots];
    Triple<N> const centre = p.x[0] + p.v[0] * h;
    crew.each_planet([&](int k) {
      Triple<N> x = p.x[k];
      Triple<N> v = p.v[k];
      was_closing[k] = h * dot(value_of(x), value_of(v)) <= 0.0;
      few_body::Kepler<Lanes>::drift(system.orbit_mass[k], h, crew.is_star(k), x, v);
      chord[k] = value_of(x) - value_of(p.x[k]);
      p.x[k] = x;
      p.v[k] = choose(crew.is_star(k), p.v[k], v);
    });
    p.x[0] = choose(crew.is_star(0), centre, p.x[0]);
    Triple<N> y[Crew::slots];
    Triple<Real> moved[Crew::slots];
    jacobi::to_bodies(system, p.x, y);
    jacobi::to_bodies(system, chord, moved);
    Flag const loses_pair = perturb(system, p, y, moved, h);
    Flag const is_orbit_lost = loses_orbit(system, p, y, was_closing, h);
    return anywhere(crew, loses_pair || is_orbit_lost);
  }

  template <class N>
  static INFALL_OUTLINED Flag drift(System<AnyCrew> const& system, Coordinates<AnyCrew, N>& p,
                                    Real h) {
    return drift_inline(system, p, h);
  }
  template <class Crew, class N>
  static INFALL_FUNCTION Flag drift(System<Crew> const& system, Coordinates<Crew, N>& p, Real h) {
    return drift_inline(system, p, h);
  }

  template <class Crew, class N>
  static INFALL_FUNCTION void kick(Crew const& crew, Coordinates<Crew, N>& p, Real h) {
    crew.each([&](int k) { p.v[k] = p.v[k] + p.a[k] * h; });
  }

  template <class Crew, class N>
  static INFALL_FUNCTION Verdict step(System<Crew> const& system, Coordinates<Crew, N> const& now,
                                      Coordinates<Crew, N>& next, Real h) {
    system.crew.each([&](int k) {
      next.x[k] = now.x[k];
      next.v[k] = now.v[k] + now.a[k] * (0.5 * h);
    });
    Flag const is_lost = drift(system, next, h);
    kick(system.crew, next, 0.5 * h);
    next.step = now.step;
    return {is_lost};
  }

  template <class N>
  static INFALL_FUNCTION Flag compose(System<AnyCrew> const& system, Coordinates<AnyCrew, N>& p,
                                      Stages stages, Real drift_unit, Real kick_unit) {
    Flag is_lost = false;
    INFALL_NO_UNROLL
    for (int stage = stages.first; stage < stages.first + stages.count; ++stage) {
      Flag const is_lost_here = drift(system, p, system.physics.constants[2 * stage] * drift_unit);
      is_lost = is_lost || is_lost_here;
      kick(system.crew, p, system.physics.constants[2 * stage + 1] * kick_unit);
    }
    return is_lost;
  }

  /// From the map's state to the real one or, with a `way` of -1, back. The corrector looks half a
  /// step ahead and behind, and changes nothing where that is unresolved.
  template <class N>
  static INFALL_OUTLINED void correct(System<AnyCrew> const& system, Coordinates<AnyCrew, N>& p,
                                      double way, Flag chosen) {
    if (system.crew.bodies == 2 && system.physics.inverse_c2 == 0) return;
    Coordinates<AnyCrew, N> corrected;
    each_vector<2>(
        system.crew, [](int, int, Triple<N>& to, Triple<N> const& from) { to = from; }, corrected,
        p);
    Real const h = choose(chosen, system.longest_step, 0.0);
    Flag const is_lost = compose(system, corrected, {0, corrector_stages}, way * h, h);
    auto const take = [&](int, int, Triple<N>& to, Triple<N> const& from) {
      to = choose(chosen && !is_lost, from, to);
    };
    each_vector<2>(system.crew, take, p, corrected);
  }

  template <class N>
  static INFALL_FUNCTION void start(System<AnyCrew> const& system, Coordinates<AnyCrew, N>& p) {
    jacobi::to_orbits(system, p.x);
    jacobi::to_orbits(system, p.v);
    correct(system, p, -1, true);
    drift(system, p, Real(0.0));
    p.step = system.longest_step;
  }

  /// A corrector serves one length of step, so a part of a step is taken from the real state, by a
  /// rule that needs none.
  static INFALL_FUNCTION Verdict real_step(System<AnyCrew> const& system,
                                           Coordinates<AnyCrew, Real> const& now,
                                           Coordinates<AnyCrew, Real>& next, Real h, Flag chosen) {
    Flag const is_whole = abs(h) > (1 - 1e-9) * now.step;
    Flag const is_step_lost = step(system, now, next, choose(is_whole, h, 0.0)).is_unresolved;
    correct(system, next, 1, chosen);
    Real const rest = choose(is_whole, Real(0.0), h);
    Flag const is_rest_lost = compose(system, next, {corrector_stages, gauss_stages}, rest, rest);
    return {is_step_lost || is_rest_lost};
  }

  template <class Crew, class N, class Put>
  static INFALL_FUNCTION void observe(System<Crew> const& system, Coordinates<Crew, N> const& p,
                                      Put const& put) {
    Crew const& crew = system.crew;
    Triple<N> y[Crew::slots];
    Triple<N> u[Crew::slots];
    Triple<N> const star_x = crew.of_body(p.x, 0) - jacobi::to_bodies(system, p.x, y);
    Triple<N> const star_v = crew.of_body(p.v, 0) - jacobi::to_bodies(system, p.v, u);
    crew.each([&](int k) { put(k, star_x + y[k], star_v + u[k]); });
  }
};

}  // namespace infall::ensemble
