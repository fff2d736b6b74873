#pragma once

// The first post-Newtonian accelerations of any number of bodies of any masses: the equations of
// Einstein, Infeld and Hoffmann (1938), in harmonic coordinates and about the barycentre.

#include "ensemble/kernels/system.hpp"

namespace infall::ensemble {

/// Relativity needs too many registers for the kernels that keep all bodies in one lane's.
template <class Crew>
inline constexpr bool has_relativity = !is_solo<Crew>;

/// What the equations need of a body, to Newtonian order.
template <class N>
struct Gravitating {
  Triple<N> v;
  Triple<N> a;
  N depth;  ///< Minus the potential.
};

/// What a source at `d` from a body adds to its acceleration, over G m / c^2.
template <class N>
INFALL_FUNCTION Triple<N> post_newtonian_pull(Triple<N> const& d, N const& inverse,
                                              Gravitating<N> const& body,
                                              Gravitating<N> const& source) {
  N const cube = inverse * inverse * inverse;
  N const receding = dot(d, source.v) * inverse;
  N const along_d = norm2(body.v) + 2.0 * norm2(source.v) - 4.0 * dot(body.v, source.v) -
                    1.5 * receding * receding + 0.5 * dot(d, source.a) - 4.0 * body.depth -
                    source.depth;
  N const along_u = 4.0 * dot(d, body.v) - 3.0 * dot(d, source.v);
  return (d * along_d + (source.v - body.v) * along_u) * cube + source.a * (3.5 * inverse);
}

template <class Crew, class N>
INFALL_FUNCTION void add_post_newtonian_inline(System<Crew> const& system, Triple<N> const* x,
                                               Triple<N> const* velocities, Triple<N>* sums) {
  Crew const& crew = system.crew;
  Triple<N> const drift = system.moment(velocities) * system.per_total_mass;
  Triple<N> v[Crew::slots];
  Triple<N> a[Crew::slots];
  N depth[Crew::slots];
  crew.each([&](int k) {
    v[k] = velocities[k] - drift;
    a[k] = {};
    depth[k] = N{};
  });
  crew.template each_pair<0>([&](int k, auto const& other) {
    Triple<N> const d = other.of(x) - x[k];
    Real const mass = other.of(system.mass);
    N const inverse = inverse_distance(other, d);
    Triple<N> const pull = d * (inverse * inverse * inverse);
    a[k] = a[k] + pull * mass;
    depth[k] = depth[k] + mass * inverse;
    if (!other.is_mutual) return;
    a[other.slot] = a[other.slot] - pull * system.mass[k];
    depth[other.slot] = depth[other.slot] + system.mass[k] * inverse;
  });
  double const inverse_c2 = system.physics.inverse_c2;
  crew.template each_pair<0>([&](int k, auto const& other) {
    Triple<N> const d = other.of(x) - x[k];
    N const inverse = inverse_distance(other, d);
    Gravitating<N> const near{v[k], a[k], depth[k]};
    Gravitating<N> const far{other.of(v), other.of(a), other.of(depth)};
    Real const weight = other.of(system.mass) * inverse_c2;
    sums[k] = sums[k] + post_newtonian_pull(d, inverse, near, far) * weight;
    if (!other.is_mutual) return;
    sums[other.slot] = sums[other.slot] + post_newtonian_pull(d * Real(-1.0), inverse, far, near) *
                                              (system.mass[k] * inverse_c2);
  });
}

template <class N>
INFALL_OUTLINED void add_post_newtonian(System<AnyCrew> const& system, Triple<N> const* x,
                                        Triple<N> const* v, Triple<N>* sums) {
  add_post_newtonian_inline(system, x, v, sums);
}

template <class Crew, class N>
INFALL_FUNCTION void add_post_newtonian(System<Crew> const& system, Triple<N> const* x,
                                        Triple<N> const* v, Triple<N>* sums) {
  add_post_newtonian_inline(system, x, v, sums);
}

}  // namespace infall::ensemble
