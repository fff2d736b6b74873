#pragma once

// A cell's field at single particles, up to the hexadecapole, for the kernel 1 / r.
//
// Only the harmonic part P_k of the moments of degree k acts. With c_k = (-1)^k (2k - 1)!!, d the
// unit vector to the particle and e = d radius / r:
//
//   potential     = (m / r) U,                               U = 1 + sum c_k P_k(e)
//   acceleration  = (m / r^2) [G radius / r - (U + 2 G.e) d],  G = sum c_k grad P_k(e)
//
// Each component of G is harmonic too, so 2k - 1 polynomials in e span its part of degree k - 1.

#include "gravity/expansion/radial.hpp"
#include "gravity/expansion/tensor.hpp"

namespace infall::multipole {

struct Harmonic {
  /// A record holds the 3k terms of degree k with at most z^2, which are all that G reads.
  static constexpr int slot_of(int term) {
    int slot = 0;
    for (int earlier = terms::first(2); earlier < term; ++earlier) {
      slot += terms::power_of(earlier, 2) <= 2 ? 1 : 0;
    }
    return slot;
  }
  static constexpr int quads_up_to(int degree) {
    return (slot_of(terms::first(degree + 1)) + 3) / 4;
  }
  template <int Term>
  static constexpr int slot = slot_of(Term);
  template <int Degree>
  static constexpr int quads = quads_up_to(Degree);

  template <int Highest, class Real, class Moments>
  INFALL_FUNCTION static void write(Moments const& moments, Quad<Real>* record) {
    Real slots[4 * quads<Highest>] = {};
    terms::ascending<2, Highest + 1>([&]<int Degree>() {
      auto tensor = tensor_of<Degree, Real>(moments);
      remove_traces<Degree>(tensor);
      // Above the first degree, `basis` is twice too large.
      constexpr Real factor = falling_by_two(-1, Degree) / (Degree > 2 ? 2 : 1);
      terms::of_degrees<Degree, Degree>([&]<int N>() {
        if constexpr (terms::power<N, 2> <= 2) slots[slot<N>] = tensor[N] * factor;
      });
    });
    write_quads(slots, record);
  }

  /// Adds a cell's field. `offset` points from its centre of mass to the particle, and `read(k)`
  /// gives the k-th quad of its record.
  template <int Highest, class V, class Read>
  INFALL_FUNCTION static void add_field(SofteningLaw /*law*/, Triple<V> const& offset,
                                        V const& mass, V const& radius, V const& /*softening*/,
                                        Read const& read, Quad<V>& field) {
    using Real = Scalar<V>;
    V const inverse = rsqrt(norm2(offset));
    if constexpr (Highest < 2) {
      add_pull(field, pull_from_inverse(mass, inverse), Triple<V>{-offset.x, -offset.y, -offset.z});
    } else {
      V slots[4 * quads<Highest>];
      read_quads(read, slots);
      V const ratio = radius * inverse;
      Triple<V> const e = offset * (ratio * inverse);
      terms::Series<V, 3> const polynomials = basis(e);

      // By Euler's theorem, P_k = e.grad P_k / k. G is summed from the top, so its partial sum down
      // to degree k counts with the step from 1 / (k - 1) to 1 / k.
      Triple<V> gradient;
      V along;
      V potential = Real(1);
      terms::descending<2, Highest + 1>([&]<int K>() {
        gradient = {component < K, 0, K == Highest > (gradient.x, slots, polynomials),
                    component < K, 1, K == Highest > (gradient.y, slots, polynomials),
                    component < K, 2, K == Highest > (gradient.z, slots, polynomials)};
        along = dot(gradient, e);
        potential += along * Real(K == 2 ? 0.5 : 1.0 / K - 1.0 / (K - 1));
      });

      V const mass_over_r = mass * inverse;
      V const mass_over_r2 = mass_over_r * inverse;
      V const across = ratio * mass_over_r2;
      V const inwards = (potential + along * Real(2)) * inverse * mass_over_r2;
      field = join(xyz(field) + gradient * across - offset * inwards,
                   field.w + potential * mass_over_r);
    }
  }

 private:
  /// For each term with at most z^1, x^a y^b z^c / (a! b! c!) with the higher powers of z folded
  /// in, as in `Expansion::fold`. Above the first degree they are doubled, which saves products.
  template <class V>
  INFALL_FUNCTION static terms::Series<V, 3> basis(Triple<V> const& e) {
    using Real = Scalar<V>;
    auto const& [x, y, z] = e;
    V const zz = z * z;
    V const xx = x * x - zz;
    V const yy = y * y - zz;
    V const xy = (x + x) * y;
    V const two_z = z + z;
    V const rest = zz * Real(2.0 / 3);
    V const unused = Real(0);
    return {{unused,
             x,
             y,
             z,  //
             xx,
             xy,
             x * two_z,
             yy,
             y * two_z,
             unused,  //
             x * (xx * Real(1.0 / 3) - rest),
             xx * y,
             z * (xx + rest),
             x * yy,
             xy * z,
             unused,
             y * (yy * Real(1.0 / 3) - rest),
             z * (yy + rest),
             unused,
             unused}};
  }

  /// `sum`, unless this is the first, plus one component of c_k grad P_k.
  template <int Degree, int Axis, bool IsFirst, class V>
  INFALL_FUNCTION static V component(V const& sum, V const* slots,
                                     terms::Series<V, 3> const& polynomials) {
    constexpr int first = terms::first(Degree - 1);
    V total = slots[slot<terms::raised<first, Axis, 1>>] * polynomials[first];
    if constexpr (!IsFirst) total += sum;
    terms::ascending<first + 1, terms::first(Degree)>([&]<int N>() {
      if constexpr (terms::power<N, 2> < 2) {
        total += slots[slot<terms::raised<N, Axis, 1>>] * polynomials[N];
      }
    });
    return total;
  }
};

}  // namespace infall::multipole
