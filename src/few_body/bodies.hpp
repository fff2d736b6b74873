#pragma once

// A few point masses, as the regularised integrator sees them. All masses are times G.

#include "few_body/lanes.hpp"

namespace infall::few_body {

/// N is Real, or a number that carries a derivative too.
template <int Slots, class N, class Real = N>
struct Phase {
  Triple<N> x[Slots];
  /// What rounding has left out of `x`. With it a close pair keeps its digits, as in a chain.
  Triple<N> x_low[Slots];
  Triple<N> v[Slots];
  N binding;  ///< Omega - T, which is minus the energy unless some pair is light.
  Real step;  ///< The longest next one, in the regularised time s.
};

/// Every binary goes at its own pace. slow_down.hpp has the alternative.
struct NoSlowDown {
  template <class Other>
  static INFALL_FUNCTION double pace(int /*slot*/, Other const& /*other*/) {
    return 1;
  }
  template <class N>
  static INFALL_FUNCTION void slow(Triple<N>* /*velocities*/) {}
};

/// Nothing acts from outside. surroundings.hpp has the alternative.
struct Isolation {
  static constexpr bool perturbs = false;

  static INFALL_FUNCTION void begin_trial() {}
  template <class Real>
  static INFALL_FUNCTION void blend_trial(Real /*share*/) {}
  template <class Flag>
  static INFALL_FUNCTION void accept(Flag /*chosen*/) {}
};

/// The time transformation is ds = Omega dt, with Omega the sum of m m' / r over the pairs.
template <class InLanes, class ByCrew, class Slowing = NoSlowDown, class Outside = Isolation>
struct Bodies : InLanes {
  using Lanes = InLanes;
  using Crew = ByCrew;
  using Real = typename Lanes::Real;
  using Flag = typename Lanes::Flag;
  using Lanes::choose;
  using Lanes::value_of;
  template <class N>
  using PhaseOf = Phase<Crew::slots, N, Real>;
  static constexpr bool is_perturbed = Outside::perturbs;

  Crew crew;
  Real const* mass;
  Slowing const& slow_down;
  Outside& outside;

  /// What a pair with a light body adds to its m m' in Omega, so that it is regularised too
  /// (Mikkola and Aarseth 2002).
  static INFALL_FUNCTION Real light_weight(Real first, Real second) {
    return max(1e-3 * (first + second) * (first + second) - first * second, Real(0.0));
  }

  /// Bodies without mass ignore each other, and may share a place.
  template <class Other>
  INFALL_FUNCTION Flag interact(int k, Other const& other) const {
    // Every lane must take part in `of`.
    Flag const have_mass = mass[k] + other.of(mass) > 0.0;
    return other.counts && have_mass;
  }

  template <class Other, class N>
  INFALL_FUNCTION N inverse_distance(int k, Other const& other, Triple<N> const& d) const {
    return rsqrt(choose(interact(k, other), norm2(d), Real(1.0)));
  }

  template <class Other, class N>
  static INFALL_FUNCTION Triple<N> separation(Triple<N> const* x, Triple<N> const* more, int k,
                                              Other const& other) {
    return (other.of(x) - x[k]) + (other.of(more) - more[k]);
  }

  /// A pair's term of Omega, times its distance. It is 0 on the second visit to the pair.
  template <class Other>
  INFALL_FUNCTION Real weight(int k, Other const& other) const {
    Real const second = other.of(mass);
    Real const whole = mass[k] * second + light_weight(mass[k], second);
    return choose(other.is_first_visit, slow_down.pace(k, other) * whole, 0.0);
  }

  template <class N>
  INFALL_FUNCTION N omega(PhaseOf<N> const& phase) const {
    N own{};
    crew.template each_pair<0>([&](int k, auto const& other) {
      Triple<N> const d = separation(phase.x, phase.x_low, k, other);
      own = own + weight(k, other) * inverse_distance(k, other, d);
    });
    return crew.sum(own);
  }

  /// Also gives the velocities at which the bodies drift, which slow-down lessens.
  template <class N>
  INFALL_FUNCTION N kinetic_energy(Triple<N> const* v, Triple<N>* drift) const {
    crew.each([&](int k) { drift[k] = v[k]; });
    slow_down.slow(drift);
    N own{};
    crew.each(
        [&](int k) { own = own + choose(crew.exists(k), mass[k], 0.0) * dot(v[k], drift[k]); });
    return 0.5 * crew.sum(own);
  }

  template <class N>
  INFALL_FUNCTION N kinetic_energy(PhaseOf<N> const& phase) const {
    Triple<N> drift[Crew::slots];
    return kinetic_energy(phase.v, drift);
  }

  /// The least time in which a pair falls together or passes.
  template <class N>
  INFALL_FUNCTION Real shortest_time(PhaseOf<N> const& phase) const {
    Real rate2 = 0.0;
    crew.template each_pair<0>([&](int k, auto const& other) {
      Triple<Real> const d = value_of(separation(phase.x, phase.x_low, k, other));
      Real const inverse = inverse_distance(k, other, d);
      Real const speed2 =
          norm2(value_of(other.of(phase.v) - phase.v[k])) + (mass[k] + other.of(mass)) * inverse;
      Real const slowed = slow_down.pace(k, other) * inverse;
      rate2 = max(rate2, choose(interact(k, other), speed2 * slowed * slowed, 0.0));
    });
    return rsqrt(crew.most(rate2));
  }

  /// Makes a phase ready for steps, from its positions and velocities. Keeps a step that it has.
  template <class N>
  INFALL_FUNCTION void prepare(PhaseOf<N>& phase) const {
    N const rate = omega(phase);
    phase.binding = rate - kinetic_energy(phase);
    phase.step = choose(phase.step > 0.0, phase.step, 0.5 * value_of(rate) * shortest_time(phase));
  }
};

}  // namespace infall::few_body
