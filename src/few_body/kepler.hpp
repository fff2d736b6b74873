#pragma once

// Two-body motion on any conic, in universal variables and with Stiefel's functions G_n, as in
// Danby's Fundamentals of Celestial Mechanics.

#include "few_body/lanes.hpp"

namespace infall::few_body {

template <class Lanes>
struct Kepler : Lanes {
  using Real = typename Lanes::Real;
  using Flag = typename Lanes::Flag;
  using Lanes::any;
  using Lanes::choose;
  using Lanes::value_of;

  /// Stumpff's function c_Order(z), to rounding for |z| up to 0.5.
  template <int Order, int Terms = 8, class N>
  static INFALL_FUNCTION N stumpff(N const& z) {
    constexpr double coefficient = [] {
      double factorial = 1;
      for (int k = 2; k <= Order; ++k) factorial *= k;
      return 1 / factorial;
    }();
    if constexpr (Terms == 1) {
      return N(coefficient);
    } else {
      return coefficient - z * stumpff<Order + 2, Terms - 1>(z);
    }
  }

  template <class N>
  struct Functions {
    N g0, g1, g2, g3;
  };

  template <class N>
  static INFALL_FUNCTION Functions<N> functions(N const& beta, N const& anomaly) {
    constexpr int max_halvings = 60;
    N const square = anomaly * anomaly;
    N const whole = beta * square;
    N z = whole;
    Real halvings = 0.0;
    int rounds = 0;
    INFALL_NO_UNROLL
    for (; rounds < max_halvings && any(abs(value_of(z)) > 0.5); ++rounds) {
      Flag const is_large = abs(value_of(z)) > 0.5;
      z = choose(is_large, 0.25 * z, z);
      halvings = halvings + choose(is_large, Real(1.0), 0.0);
    }
    N c2 = stumpff<2>(z);
    N c3 = stumpff<3>(z);
    INFALL_NO_UNROLL
    for (int round = 0; round < rounds; ++round) {
      Flag const was_halved = halvings > round;
      N const c1 = 1.0 - z * c3;
      c3 = choose(was_halved, 0.25 * (c2 + (1.0 - z * c2) * c3), c3);
      c2 = choose(was_halved, 0.5 * c1 * c1, c2);
      z = 4.0 * z;
    }
    return {1.0 - whole * c2, anomaly * (1.0 - whole * c3), square * c2, square * anomaly * c3};
  }

  /// An orbit, from its start: r, r . v, 2 mu / r - v^2 and mu - beta r.
  template <class N>
  struct Orbit {
    N r0, eta, beta, zeta;

    [[nodiscard]] INFALL_FUNCTION N time(N const& anomaly, Functions<N> const& g) const {
      return r0 * anomaly + eta * g.g2 + zeta * g.g3;
    }
    [[nodiscard]] INFALL_FUNCTION N radius(Functions<N> const& g) const {
      return r0 + eta * g.g1 + zeta * g.g2;
    }
  };

  /// Newton's method within a bracket, which cannot fail since time grows with the anomaly.
  static INFALL_FUNCTION Real bracketed_anomaly(Orbit<Real> orbit, Real h, Flag is_open) {
    constexpr int max_iterations = 300;
    Real const sign = choose(h < 0.0, Real(-1.0), 1.0);
    orbit.eta = sign * orbit.eta;
    Real low = 0.0;
    Real high = HUGE_VAL;
    Real anomaly = abs(h) / orbit.r0;
    Real last_move = HUGE_VAL;
    INFALL_NO_UNROLL
    for (int iteration = 0; iteration < max_iterations && any(is_open); ++iteration) {
      Functions<Real> const g = functions(orbit.beta, anomaly);
      Real const miss = orbit.time(anomaly, g) - abs(h);
      // An overflow counts as too far.
      Flag const is_short = miss < 0.0 && miss > -HUGE_VAL;
      low = choose(is_short, anomaly, low);
      high = choose(is_short, high, anomaly);
      Real const newton = anomaly - miss / orbit.radius(g);
      Flag const is_good =
          newton >= low && newton <= high && abs(newton - anomaly) < 0.5 * last_move;
      Real const next = choose(is_good, newton, min(0.5 * (low + high), 2.0 * anomaly));
      last_move = abs(next - anomaly);
      anomaly = choose(is_open, next, anomaly);
      is_open = is_open && last_move > 1e-14 * anomaly;
    }
    return sign * anomaly;
  }

  /// Moves a body about the mass `mu` for a time `h`. The lanes where it is `unwanted` get
  /// nonsense.
  template <class N>
  static INFALL_FUNCTION void drift(Real mu, Real h, Flag unwanted, Triple<N>& x, Triple<N>& v) {
    constexpr int free_iterations = 5;
    N const r2 = norm2(x);
    N const inverse = rsqrt(r2);
    Orbit<N> orbit;
    orbit.r0 = r2 * inverse;
    orbit.eta = dot(x, v);
    orbit.beta = 2.0 * mu * inverse - norm2(v);
    orbit.zeta = mu - orbit.beta * orbit.r0;

    // The series in h, to third order, and then Halley's method. A lane that has converged keeps
    // its anomaly, and so gets the same bits however long its neighbours take.
    N const first = h * inverse;
    N const bend = 0.5 * orbit.eta * inverse * first;
    N anomaly =
        first * (1.0 - bend * (1.0 - 2.0 * bend) - 1.0 / 6 * orbit.zeta * inverse * first * first);
    anomaly = choose(unwanted, N{}, anomaly);
    Functions<N> g;
    N move;
    Flag is_close = false;
    INFALL_NO_UNROLL
    for (int iteration = 0;; ++iteration) {
      g = functions(orbit.beta, anomaly);
      N const miss = h - orbit.time(anomaly, g);
      N const r = orbit.radius(g);
      move = miss * r / (r * r + 0.5 * miss * (orbit.eta * g.g0 + orbit.zeta * g.g1));
      // The error that is left is about move^3 v^2.
      Real const size = value_of(move) * value_of(move);
      is_close = unwanted ||
                 size * (2.0 * mu + abs(value_of(orbit.beta)) * value_of(r)) < 1e-11 * value_of(r);
      if (!any(!is_close) || iteration == free_iterations) break;
      N better = anomaly + move;
      if (iteration + 1 == free_iterations) {
        better = bracketed_anomaly(
            {value_of(orbit.r0), value_of(orbit.eta), value_of(orbit.beta), value_of(orbit.zeta)},
            h, !is_close);
      }
      anomaly = choose(is_close, anomaly, better);
    }
    move = choose(is_close, move, N{});
    N const half = 0.5 * move;
    g.g2 = g.g2 + move * (g.g1 + half * g.g0);
    g.g1 = g.g1 + move * (g.g0 - half * orbit.beta * g.g1);

    // Gauss's f and g functions, less 1 where they are near it.
    N const pull = -mu / orbit.radius(g);
    Triple<N> const dx = x * (-mu * g.g2 * inverse) + v * (orbit.r0 * g.g1 + orbit.eta * g.g2);
    v = v + (x * (pull * g.g1 * inverse) + v * (pull * g.g2));
    x = x + dx;
  }
};

}  // namespace infall::few_body
