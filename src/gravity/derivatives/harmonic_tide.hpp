#pragma once

// A cell's field and tide at single particles, up to the hexadecapole, for the kernel 1 / r. It
// reads the record of harmonic_multipole.hpp, and takes under half the work of an M2L.
//
// With that file's names, let Q_k = c_k P_k. At the unit vector d, and times (radius / r)^k, let
// Q_k have the value q_k, the gradient g_k and the second derivatives A_k. Then
//
//   potential    = (m / r)   sum_k q_k
//   acceleration = (m / r^2) sum_k [g_k - (2k + 1) q_k d]
//   tide         = (m / r^3) sum_k [A_k - (2k + 1) (d g_k + g_k d + q_k I - (2k + 3) q_k d d)]
//
// where q_0 = 1. By Euler's theorem, g_k = A_k d / (k - 1) and q_k = g_k.d / k.

#include "gravity/derivatives/sums.hpp"
#include "gravity/expansion/harmonic_multipole.hpp"

namespace infall {

inline constexpr int harmonic_tide_degree = 4;

/// The arguments are those of `Harmonic::add_field`.
template <class V, class Read>
INFALL_FUNCTION Derivatives<V> harmonic_tide(Triple<V> const& offset, V const& mass,
                                             V const& radius, Read const& read) {
  using Real = Scalar<V>;
  using Record = multipole::Harmonic;
  V slots[4 * Record::quads<harmonic_tide_degree>];
  multipole::read_quads(read, slots);
  V const inverse = rsqrt(norm2(offset));
  V const ratio = radius * inverse;
  Triple<V> const d = offset * inverse;
  Triple<V> const e = d * ratio;
  V const zz = e.z * e.z;
  // The harmonic polynomials in e that A_k is made of. The record halves the degrees above 2.
  Triple<V> const twice = e + e;
  Derivatives<V> const basis{{V(1), twice.x, twice.y, twice.z, e.x * e.x - zz, twice.x * e.y,
                              twice.x * e.z, e.y * e.y - zz, twice.y * e.z, V(0)}};

  // All these sums still lack a factor of ratio^2.
  Derivatives<V> tide{};
  Triple<V> gradient{};
  Triple<V> across{};
  V value{};
  V along{};
  V inwards{};
  terms::ascending<2, harmonic_tide_degree + 1>([&]<int K>() {
    auto const add = [](V& sum, V const& term) { sum = K == 2 ? term : sum + term; };
    Derivatives<V> a{};
    terms::ascending<4, 9>([&]<int N>() {
      terms::of_degrees<K - 2, K - 2>([&]<int B>() {
        if constexpr (terms::power<B, 2> < 2) {
          V const term = slots[Record::slot<terms::product<N, B>>] * basis[B];
          constexpr bool is_first = B == terms::first(K - 2);
          a[N] = is_first ? term : a[N] + term;
        }
      });
      add(tide[N], a[N]);
    });
    Triple<V> const g{a[4] * d.x + a[5] * d.y + a[6] * d.z, a[5] * d.x + a[7] * d.y + a[8] * d.z,
                      a[6] * d.x + a[8] * d.y - (a[4] + a[7]) * d.z};
    V const q = dot(g, d);
    constexpr Real share = Real(2 * K + 1) / (K - 1);
    add(gradient.x, g.x * Real(1.0 / (K - 1)));
    add(gradient.y, g.y * Real(1.0 / (K - 1)));
    add(gradient.z, g.z * Real(1.0 / (K - 1)));
    add(value, q * Real(1.0 / (K - 1) / K));
    add(across.x, g.x * share);
    add(across.y, g.y * share);
    add(across.z, g.z * share);
    add(inwards, q * (share / K));
    add(along, q * (share / K * (2 * K + 3) / 2));
  });

  V const potential = mass * inverse;
  V const monopole = potential * (inverse * inverse);
  V const higher = monopole * (ratio * ratio);
  V const diagonal = monopole + inwards * higher;
  Triple<V> const acceleration =
      gradient * (potential * inverse * (ratio * ratio)) - offset * diagonal;
  tide[0] = potential + potential * (value * (ratio * ratio));
  tide[1] = acceleration.x;
  tide[2] = acceleration.y;
  tide[3] = acceleration.z;
  Triple<V> const w = d * (monopole * Real(1.5) + along * higher) - across * higher;
  tide[4] = tide[4] * higher + (d.x + d.x) * w.x - diagonal;
  tide[5] = tide[5] * higher + d.x * w.y + d.y * w.x;
  tide[6] = tide[6] * higher + d.x * w.z + d.z * w.x;
  tide[7] = tide[7] * higher + (d.y + d.y) * w.y - diagonal;
  tide[8] = tide[8] * higher + d.y * w.z + d.z * w.y;
  tide[9] = -tide[4] - tide[7];
  return tide;
}

}  // namespace infall
