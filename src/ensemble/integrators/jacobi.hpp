#pragma once

// Hierarchical Jacobi coordinates (Beust 2003). Each body but the star stands for an orbit: that of
// the group which it leads, about the group of its partner. Inner orbits come first. In a chain,
// where the star is the partner of all, these are the usual Jacobi coordinates, and running sums
// give them.

#include "ensemble/kernels/system.hpp"

namespace infall::ensemble::jacobi {

/// Sets the masses of the orbits, from those of the bodies.
INFALL_FUNCTION void weigh_orbits(System<AnyCrew>& system) {
  AnyCrew const& crew = system.crew;
  crew.each([&](int k) {
    system.orbit_mass[k] = system.mass[k];
    system.outer_share[k] = system.per_inner_mass[k] = 0.0;
  });
  crew.each_number([&](int body) {
    int const partner = system.partner_of(body);
    Real const inner = crew.of_body(system.orbit_mass, partner);
    Real const outer = crew.of_body(system.orbit_mass, body);
    crew.set_body(system.orbit_mass, partner, inner + outer);
    crew.set_body(system.orbit_mass, body, inner + outer);
    crew.set_body(system.outer_share, body, outer / (inner + outer));
    crew.set_body(system.per_inner_mass, body, 1.0 / inner);
  });
}

/// From the orbits' vectors, sets the bodies' less the star's. Returns the barycentre's likewise.
template <class Crew, class N>
INFALL_FUNCTION Triple<N> to_bodies(System<Crew> const& system, Triple<N> const* orbits,
                                    Triple<N>* bodies) {
  Crew const& crew = system.crew;
  bodies[0] = {};
  if (system.is_chain()) {
    return crew.template sum_over_planets<Triple<N>>(
        [&](int k) { return orbits[k] * system.outer_share[k]; },
        [&](int k, Triple<N> const& inner_centre) {
          bodies[k] = choose(crew.is_star(k), Triple<N>{}, orbits[k] + inner_centre);
        });
  }
  // From the outside in, each group's centre gives those of its two parts.
  crew.each([&](int k) { bodies[k] = {}; });
  crew.each_number([&](int step) {
    int const body = crew.count() - step;
    int const partner = system.partner_of(body);
    Triple<N> const orbit = crew.of_body(orbits, body);
    Triple<N> const inner =
        crew.of_body(bodies, partner) - orbit * crew.of_body(system.outer_share, body);
    crew.set_body(bodies, partner, inner);
    crew.set_body(bodies, body, inner + orbit);
  });
  Triple<N> const star = crew.of_body(bodies, 0);
  crew.each([&](int k) { bodies[k] = bodies[k] - star; });
  return Triple<N>{} - star;
}

/// Turns the bodies' vectors into the orbits', in place. The star's becomes the barycentre's.
template <class Crew, class N>
INFALL_FUNCTION void to_orbits(System<Crew> const& system, Triple<N>* vectors) {
  Crew const& crew = system.crew;
  if (system.is_chain()) {
    Triple<N> const star = crew.of_body(vectors, 0);
    Triple<N> const moment = crew.template sum_over_planets<Triple<N>>(
        [&](int k) { return (vectors[k] - star) * system.mass[k]; },
        [&](int k, Triple<N> const& inner_moment) {
          vectors[k] = (vectors[k] - star) - inner_moment * system.per_inner_mass[k];
        });
    crew.set_body(vectors, 0, star + moment * system.per_total_mass);
    return;
  }
  crew.each_number([&](int body) {
    int const partner = system.partner_of(body);
    Triple<N> const inner = crew.of_body(vectors, partner);
    Triple<N> const orbit = crew.of_body(vectors, body) - inner;
    crew.set_body(vectors, partner, inner + orbit * crew.of_body(system.outer_share, body));
    crew.set_body(vectors, body, orbit);
  });
}

/// Whether one of a pair of planets is the other's partner.
template <class Crew, class Other>
INFALL_FUNCTION Flag are_partners(System<Crew> const& system, int k, Other const& other) {
  if (system.is_chain()) return false;
  return system.partner[k] == Real(other.body) ||
         system.crew.body(k) == Real(system.partner_of(other.body));
}

}  // namespace infall::ensemble::jacobi
