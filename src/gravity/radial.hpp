#pragma once

// The radial derivatives of a kernel, from which expansions are made.

#include <lanes.hpp>

#include "gravity/softening.hpp"
#include "gravity/terms.hpp"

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

/// Within the support h, with R = h. `size` bounds the offsets at which the expansion is used.
template <int Highest, class V>
INFALL_FUNCTION void soften_by_spline(Radial<V, Highest>& radial, V const& r2, V const& softening,
                                      V const& size) {
  using Real = Scalar<V>;
  V const inverse_h = inverse_support(softening);
  V const q = sqrt(r2) * inverse_h;
  auto const inner = q < V(0.5);
  auto const softened = q < V(1);
  // The q^5 term has no Taylor series at 0. Its singular derivatives are held at their values for
  // the expansion's own size, where they are no larger than the truncation error.
  constexpr Real least_q = sizeof(Real) == 4 ? 1e-4 : 1e-9;
  V const inverse_q = Real(1) / max(q, min(max(size * inverse_h * Real(0.5), V(least_q)), V(0.5)));
  terms::Powers<V, 5> const up(q, Real(1));
  terms::Powers<V, 2 * Highest + 1> const down(inverse_q, Real(1));

  terms::ascending<0, Highest + 1>([&]<int N>() {
    V inner_sum = Real(0);
    V outer_sum = Real(0);
    terms::ascending<-1, 6>([&]<int Power>() {
      // h f as a sum of powers of q, from q^-1 to q^5.
      constexpr double inner_series[] = {0, 2.8, 0, -16.0 / 3, 0, 9.6, -6.4};
      constexpr double outer_series[] = {-1.0 / 15, 3.2, 0, -32.0 / 3, 16, -9.6, 32.0 / 15};
      constexpr Real inner_factor = inner_series[Power + 1] * falling_by_two(Power, N);
      constexpr Real outer_factor = outer_series[Power + 1] * falling_by_two(Power, N);
      constexpr int left = Power - 2 * N;
      V const& power = left < 0 ? down[left < 0 ? -left : 0] : up[left < 0 ? 0 : left];
      if constexpr (inner_factor != 0) inner_sum += inner_factor * power;
      if constexpr (outer_factor != 0) outer_sum += outer_factor * power;
    });
    radial.value[N] = select(softened, select(inner, inner_sum, outer_sum), radial.value[N]);
  });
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
