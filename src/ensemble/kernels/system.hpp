#pragma once

// What an integrator is given. integrators/all.hpp says what it provides.

#include "ensemble/kernels/crew.hpp"

namespace infall::ensemble {

/// The same for all systems of a launch.
struct Physics {
  double inverse_c2;  ///< 0: Newtonian.
  double eta;         ///< 0: a fixed step.
  double min_step;
  double tolerance;
  int stages;
  double const* constants;  ///< The integrator's own, on the device.
  int const* partners;  ///< Of each body, on the device. Null if the star is the partner of all.
};

/// What does not change as a system moves. Masses are times G.
template <class Crew>
struct System {
  Crew crew;
  Physics physics;
  Real longest_step;
  Real star_mass;
  Real per_star_mass;
  Real per_total_mass;
  Real mass[Crew::slots];
  // Of the orbit that each body stands for in integrators/jacobi.hpp.
  Real orbit_mass[Crew::slots];
  Real outer_share[Crew::slots];
  Real per_inner_mass[Crew::slots];
  Real partner[Crew::slots];

  [[nodiscard]] INFALL_FUNCTION bool is_chain() const {
    return is_solo<Crew> || physics.partners == nullptr;
  }
  [[nodiscard]] INFALL_FUNCTION int partner_of(int body) const {
    return is_chain() ? 0 : physics.partners[body];
  }

  /// The sums over the planets, and over all bodies, of mass times vector.
  template <class N>
  INFALL_FUNCTION Triple<N> moment_of_planets(Triple<N> const* vectors) const {
    Triple<N> own{};
    crew.each_planet(
        [&](int k) { own = own + choose(crew.is_planet(k), vectors[k] * mass[k], {}); });
    return crew.sum(own);
  }
  template <class N>
  INFALL_FUNCTION Triple<N> moment(Triple<N> const* vectors) const {
    return moment_of_planets(vectors) + crew.of_body(vectors, 0) * star_mass;
  }

  [[nodiscard]] INFALL_FUNCTION Real allowed_step(Real wish) const {
    return max(min(wish, longest_step), Real(physics.min_step));
  }
};

/// An integrator's state: up to four vectors a body, of which it uses the first few.
template <class Crew, class N>
struct Coordinates {
  Triple<N> x[Crew::slots];
  Triple<N> v[Crew::slots];
  Triple<N> a[Crew::slots];
  Triple<N> jerk[Crew::slots];
  Real step;  ///< The length of the next one.
};

/// Calls `visit(number, vectors...)` with each set's like vector, for the first `Vectors`.
template <int Vectors, class Crew, class Visit, class... Sets>
INFALL_FUNCTION void each_vector(Crew const& crew, Visit const& visit, Sets&... sets) {
  crew.each([&](int k) {
    visit(k, 0, sets.x[k]...);
    visit(k, 1, sets.v[k]...);
    if constexpr (Vectors > 2) visit(k, 2, sets.a[k]...);
    if constexpr (Vectors > 3) visit(k, 3, sets.jerk[k]...);
  });
}

struct Verdict {
  Flag is_unresolved;        ///< Two bodies came too close for the step.
  Flag is_rejected = false;  ///< To be tried again, with the new coordinates's `step`.
};

/// Whether a step is too long for a pair with G (m1 + m2) / r^3 of `strongest`. The limit is 9
/// steps an orbit, which no head-on fall can slip through.
INFALL_FUNCTION Flag is_too_long(Real h, Real strongest) { return h * h * strongest > 0.5; }

/// Whether `observe` gives the bodies only to within a correction, which `real_step` applies.
template <class Method>
concept Corrected = Method::is_corrected;

/// For the integrators whose x and v are the bodies' own.
struct InertialCoordinates {
  template <class Crew, class N, class Put>
  static INFALL_FUNCTION void observe(System<Crew> const& system,
                                      Coordinates<Crew, N> const& coordinates, Put const& put) {
    system.crew.each([&](int k) { put(k, coordinates.x[k], coordinates.v[k]); });
  }
};

}  // namespace infall::ensemble
