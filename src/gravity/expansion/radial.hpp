#pragma once

// The radial derivatives of a kernel, from which expansions are made.

#include <lanes.hpp>

#include "gravity/cells/cells.hpp"
#include "gravity/expansion/terms.hpp"
#include "gravity/softening.hpp"

namespace infall {

/// value[n] = R^(2n + 1) (d/dr / r)^n f. R is a length that makes these of order one; without
/// softening it is r.
template <class V, int Highest>
struct Radial {
  V inverse_scale;  ///< 1 / R
  V value[Highest + 1];
};

/// (d/dr / r)^n r^power = this factor times r^(power - 2n).
constexpr double falling_by_two(int power, int n) {
  return n == 0 ? 1 : power * falling_by_two(power - 2, n - 1);
}

/// For 1 / r and, with R^2 = r^2 + eps^2, for Plummer's kernel too.
template <int Highest, class V>
INFALL_FUNCTION Radial<V, Highest> newtonian_radial(V const& scale2) {
  Radial<V, Highest> radial;
  radial.inverse_scale = rsqrt(scale2);
  terms::ascending<0, Highest + 1>([&]<int N>() {
    constexpr Scalar<V> constant = falling_by_two(-1, N);
    radial.value[N] = constant;
  });
  return radial;
}

/// Replaces the chosen lanes' derivatives by those of the spline's inner or outer piece.
template <bool Inner, int Highest, class V, class Mask>
INFALL_FUNCTION void take_spline_piece(Radial<V, Highest>& radial, Mask const& chosen, V const& q,
                                       V const& inverse_q) {
  using Real = Scalar<V>;
  terms::Powers<V, 5> const up(q, Real(1));
  terms::Powers<V, 2 * Highest + 1> const down(inverse_q, Real(1));
  terms::ascending<0, Highest + 1>([&]<int N>() {
    V sum = Real(0);
    terms::ascending<-1, 6>([&]<int Power>() {
      // h f as a sum of powers of q, from q^-1 to q^5.
      constexpr double inner_series[] = {0, 2.8, 0, -16.0 / 3, 0, 9.6, -6.4};
      constexpr double outer_series[] = {-1.0 / 15, 3.2, 0, -32.0 / 3, 16, -9.6, 32.0 / 15};
      constexpr Real factor =
          (Inner ? inner_series[Power + 1] : outer_series[Power + 1]) * falling_by_two(Power, N);
      constexpr int left = Power - 2 * N;
      V const& power = left < 0 ? down[left < 0 ? -left : 0] : up[left < 0 ? 0 : left];
      if constexpr (factor != 0) sum += factor * power;
    });
    radial.value[N] = select(chosen, sum, radial.value[N]);
  });
}

/// Within the support h, with R = h. `size` bounds the offsets at which the expansion is used.
template <int Highest, class V>
INFALL_FUNCTION void soften_by_spline(Radial<V, Highest>& radial, V const& r2, V const& softening,
                                      V const& size) {
  using Real = Scalar<V>;
  V const h = softening * Real(spline_support);
  auto const softened = r2 < h * h;
  auto const inner = r2 < h * h * Real(0.25);
  V const inverse_h = rsqrt(h * h);
  lanes::Ballot const inner_lanes = lanes::ballot(inner);
  if (inner_lanes != lanes::ballot(softened)) {
    V const inverse_r = radial.inverse_scale;
    take_spline_piece<false>(radial, softened, r2 * inverse_r * inverse_h, h * inverse_r);
  }
  if (inner_lanes != 0) {
    V const q = select(r2 > V(least_radius<Real> * least_radius<Real>),
                       r2 * radial.inverse_scale * inverse_h, V(0));
    // The q^5 term has no Taylor series at 0. Its singular derivatives are held at their values for
    // the expansion's own size, where they are no larger than the truncation error.
    constexpr Real least_q = sizeof(Real) == 4 ? 1e-4 : 1e-9;
    V const held = max(q, min(max(size * inverse_h * Real(0.5), V(least_q)), V(0.5)));
    take_spline_piece<true>(radial, inner, q, rsqrt(held * held));
  }
  radial.inverse_scale = select(softened, inverse_h, radial.inverse_scale);
}

/// Unless `Softened`, the kernel is taken to be 1 / r.
template <int Highest, bool Softened, class V>
INFALL_FUNCTION Radial<V, Highest> radial_derivatives(SofteningLaw law, V const& r2,
                                                      V const& softening, V const& size) {
  if constexpr (Softened) {
    V const softening2 = softening * softening;
    auto radial = newtonian_radial<Highest>(law.is_spline() ? r2 : r2 + softening2);
    constexpr Scalar<V> support2 = spline_support * spline_support;
    if (law.is_spline() && lanes::ballot(r2 < softening2 * support2) != 0) {
      soften_by_spline(radial, r2, softening, size);
    }
    return radial;
  } else {
    return newtonian_radial<Highest>(r2);
  }
}

}  // namespace infall
