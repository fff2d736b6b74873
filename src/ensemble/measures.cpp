#include "ensemble/measures.hpp"

#include <algorithm>

#include "ensemble/algebra.hpp"

namespace infall::ensemble {

Energy energy_of(std::span<BodyState const> bodies, EnsembleOptions const& options) {
  double const g = options.gravitational_constant;
  double const c = options.speed_of_light.value_or(HUGE_VAL);
  BodyState const all = barycentre(bodies);
  bool const are_massless =
      std::ranges::all_of(bodies.subspan(1), [](BodyState const& body) { return body.mass == 0; });
  Energy energy;
  double post_newtonian = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    double const weight = are_massless && i > 0 ? 1 : bodies[i].mass;
    Vector3 const v = bodies[i].velocity - all.velocity;
    double const v2 = inner(v, v);
    energy.kinetic += 0.5 * weight * v2;
    double whole_depth = 0;
    for (std::size_t j = 0; j < (options.speed_of_light ? bodies.size() : i); ++j) {
      if (j == i || bodies[j].mass == 0) continue;
      Vector3 const d = bodies[i].position - bodies[j].position;
      double const depth = g * bodies[j].mass / magnitude(d);
      whole_depth += depth;
      if (j > i) continue;
      energy.potential -= weight * depth;
      Vector3 const w = bodies[j].velocity - all.velocity;
      post_newtonian += weight * depth *
                        (1.5 * (v2 + inner(w, w)) - 3.5 * inner(v, w) -
                         0.5 * inner(d, v) * inner(d, w) / inner(d, d));
    }
    post_newtonian += weight * (0.375 * v2 * v2 + 0.5 * whole_depth * whole_depth);
  }
  if (options.speed_of_light) energy.kinetic += post_newtonian / (c * c);
  return energy;
}

double time_scale_of(std::span<BodyState const> bodies, double gravitational_constant) {
  double least = HUGE_VAL;
  for (std::size_t i = 1; i < bodies.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      BodyState const pair = about(bodies[i], bodies[j]);
      double const mu = gravitational_constant * (bodies[i].mass + bodies[j].mass);
      double const r = magnitude(pair.position);
      least = std::min(least, r * std::sqrt(r / mu));
      if (j > 0) continue;
      Vector3 const spin = outer(pair.position, pair.velocity);
      double const e = magnitude(1 / mu * outer(pair.velocity, spin) - 1 / r * pair.position);
      // A radial orbit would have no time scale at all.
      double const q = std::max(inner(spin, spin) / (mu * (1 + e)), 0.01 * r);
      least = std::min(least, q * std::sqrt(q / (mu * (1 + e))));
    }
  }
  return least;
}

}  // namespace infall::ensemble
