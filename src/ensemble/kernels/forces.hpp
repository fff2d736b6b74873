#pragma once

#include "ensemble/kernels/relativity.hpp"

namespace infall::ensemble {

/// Sets the Newtonian accelerations. Returns the largest G (m1 + m2) / r^3 of a pair.
template <class Crew, class N>
INFALL_FUNCTION Real attract(System<Crew> const& system, Triple<N> const* x, Triple<N>* a) {
  Real strongest = 0.0;
  system.crew.each([&](int k) { a[k] = {}; });
  system.crew.template each_pair<0>([&](int k, auto const& other) {
    Triple<N> const d = other.of(x) - x[k];
    Real const mass = other.of(system.mass);
    N const inverse = inverse_distance(other, d);
    N const cube = inverse * inverse * inverse;
    a[k] = a[k] + d * (mass * cube);
    if (other.is_mutual) a[other.slot] = a[other.slot] - d * (system.mass[k] * cube);
    strongest = max(strongest, (mass + system.mass[k]) * value_of(cube));
  });
  return system.crew.most(strongest);
}

template <class Crew, class N>
INFALL_FUNCTION Real accelerate_inline(System<Crew> const& system, Triple<N> const* x,
                                       [[maybe_unused]] Triple<N> const* v, Triple<N>* a) {
  Real const strongest = attract(system, x, a);
  if constexpr (has_relativity<Crew>) {
    if (system.physics.inverse_c2 != 0) add_post_newtonian(system, x, v, a);
  }
  return strongest;
}

template <class N>
INFALL_OUTLINED Real accelerate(System<AnyCrew> const& system, Triple<N> const* x,
                                Triple<N> const* v, Triple<N>* a) {
  return accelerate_inline(system, x, v, a);
}

/// Sets the whole accelerations, and returns as `attract` does.
template <class Crew, class N>
INFALL_FUNCTION Real accelerate(System<Crew> const& system, Triple<N> const* x, Triple<N> const* v,
                                Triple<N>* a) {
  return accelerate_inline(system, x, v, a);
}

}  // namespace infall::ensemble
