#pragma once

// Cartesian expansions of Phi(x) = sum m f(x - y), whose gradient is the acceleration (Dehnen 2002,
// J. Comput. Phys. 179, 27). With n, k multi-indices:
//
//   moments   M_k = sum (m / mass) (-y / source radius)^k / k!     about the centre of mass
//   locals    L_n = (target radius)^|n| d^n Phi
//
// Scaled like this, no coefficient overflows a float at any depth of the tree.
//
// Without softening f is harmonic, so d^2/dz^2 = -d^2/dx^2 - d^2/dy^2, and the terms with z^0 and
// z^1 carry everything: 2n + 1 of degree n in place of (n + 1)(n + 2) / 2. A softened kernel needs
// them all.

#include "core/vector.hpp"
#include "gravity/expansion/terms.hpp"

namespace infall {

/// Expansions whose local and multipole degrees add up to at most `Order`. `Signed` ones are of any
/// charges and dipoles, about any origin, and serve for second derivatives too.
template <int Order, bool Softened, bool Signed = false>
struct Expansion {
  /// Masses have 1 and 0 as their moments of degrees 0 and 1, which are not stored.
  static constexpr int lowest_stored = Signed ? 0 : 2;
  /// The degree of the first term that a force lacks, or else a tide or a dipole's force.
  static constexpr int missing_degree = Signed ? Order - 1 : Order;
  /// Moments of degree `Order` would change the potential alone.
  static constexpr int moment_degree = Order - 1;

  template <class V>
  using Moments = terms::Series<V, moment_degree>;
  template <class V>
  using Local = terms::Series<V, Order>;

  static constexpr bool is_kept(int term) { return Softened || terms::power_of(term, 2) < 2; }

  /// A moment's place in memory.
  static constexpr int slot_of(int term) {
    int slot = 0;
    for (int earlier = terms::first(lowest_stored); earlier < term; ++earlier)
      slot += is_kept(earlier) ? 1 : 0;
    return slot;
  }
  static constexpr int moment_quads = (slot_of(terms::first(moment_degree + 1)) + 3) / 4;
  static constexpr int local_terms = terms::first(Order + 1);

  template <int Low, int High, class Body>
  INFALL_FUNCTION static void kept_terms(Body const& body) {
    terms::of_degrees<Low, High>([&]<int Term>() {
      if constexpr (Softened || terms::power<Term, 2> < 2) body.template operator()<Term>();
    });
  }

  /// Rewrites moments so that the kept terms alone give the same field.
  template <class V>
  INFALL_FUNCTION static void fold(Moments<V>& moments) {
    terms::descending<0, terms::first(moment_degree + 1)>([&]<int Term>() {
      if constexpr (!Softened && terms::power<Term, 2> >= 2) {
        constexpr int lower = terms::raised<Term, 2, -2>;
        moments[terms::raised<lower, 0, 2>] -= moments[Term];
        moments[terms::raised<lower, 1, 2>] -= moments[Term];
        moments[Term] = Scalar<V>(0);
      }
    });
  }

  /// Derives the derivatives that are not kept from those that are.
  template <class V>
  INFALL_FUNCTION static void unfold(Local<V>& local) {
    terms::of_degrees<2, Order>([&]<int Term>() {
      if constexpr (!Softened && terms::power<Term, 2> >= 2) {
        constexpr int lower = terms::raised<Term, 2, -2>;
        local[Term] = -local[terms::raised<lower, 0, 2>] - local[terms::raised<lower, 1, 2>];
      }
    });
  }

  /// `read(k)` gives the k-th stored quad. Terms that are not kept come back as zero.
  template <class V, class Read>
  INFALL_FUNCTION static Moments<V> unpack(Read const& read) {
    V slots[4 * moment_quads];
    terms::ascending<0, moment_quads>([&]<int K>() {
      Quad<V> const quad = read(K);
      slots[4 * K] = quad.x;
      slots[4 * K + 1] = quad.y;
      slots[4 * K + 2] = quad.z;
      slots[4 * K + 3] = quad.w;
    });
    Moments<V> moments;
    terms::of_degrees<0, moment_degree>([&]<int K>() { moments[K] = Scalar<V>(K == 0 ? 1 : 0); });
    kept_terms<lowest_stored, moment_degree>([&]<int K>() {
      constexpr int slot = slot_of(K);
      moments[K] = slots[slot];
    });
    return moments;
  }

  /// Calls `write(k, quad)` for the stored quads of folded moments.
  template <class Real, class Write>
  INFALL_FUNCTION static void pack(Moments<Real> const& moments, Write const& write) {
    Real slots[4 * moment_quads] = {};
    kept_terms<lowest_stored, moment_degree>([&]<int K>() {
      constexpr int slot = slot_of(K);
      slots[slot] = moments[K];
    });
    terms::ascending<0, moment_quads>([&]<int K>() {
      write(K, Quad<Real>{slots[4 * K], slots[4 * K + 1], slots[4 * K + 2], slots[4 * K + 3]});
    });
  }

  /// Changes the unit of length of either kind of series by `ratio`.
  template <class V, int Degree>
  INFALL_FUNCTION static void rescale(terms::Series<V, Degree>& series, V const& ratio) {
    terms::Powers<V, Degree> const power(ratio, Scalar<V>(1));
    terms::of_degrees<1, Degree>([&]<int Term>() { series[Term] *= power[terms::degree<Term>]; });
  }

  /// M2M, multipole to multipole: moves the origin by `shift`, one axis at a time.
  template <class V>
  INFALL_FUNCTION static void m2m(Moments<V>& moments, Triple<V> const& shift) {
    auto const step = terms::monomials<moment_degree, V>(shift);
    terms::ascending<0, 3>([&]<int Axis>() {
      terms::descending<1, terms::first(moment_degree + 1)>([&]<int Term>() {
        terms::ascending<1, terms::power<Term, Axis> + 1>([&]<int By>() {
          moments[Term] +=
              moments[terms::raised<Term, Axis, -By>] * step[terms::raised<0, Axis, By>];
        });
      });
    });
  }

  /// L2L, local to local, of an unfolded series. Reading just degrees 0 and 1 of the result
  /// evaluates it at a particle.
  template <class V>
  INFALL_FUNCTION static void l2l(Local<V>& local, Triple<V> const& shift) {
    auto const step = terms::monomials<Order, V>(shift);
    terms::descending<0, 3>([&]<int Axis>() {
      terms::of_degrees<0, Order - 1>([&]<int Term>() {
        terms::ascending<1, Order - terms::degree<Term> + 1>([&]<int By>() {
          local[Term] += local[terms::raised<Term, Axis, By>] * step[terms::raised<0, Axis, By>];
        });
      });
    });
  }

  /// R^(|n| + 1) d^n f at `direction` R, from the radial derivatives, by the recurrence of
  /// McMurchie and Davidson (1978, J. Comput. Phys. 26, 218).
  template <class V>
  INFALL_FUNCTION static Local<V> derivatives(Triple<V> const& direction,
                                              V const (&radial)[Order + 1]) {
    Local<V> d;
    d[0] = radial[Order];
    terms::descending<0, Order>([&]<int N>() {
      terms::descending<1, terms::first(Order - N + 1)>([&]<int Term>() {
        constexpr int axis = terms::shortest_axis<Term>;
        constexpr int power = terms::power<Term, axis>;
        d[Term] = direction.template along<axis>() * d[terms::raised<Term, axis, -1>];
        if constexpr (power > 1) d[Term] += Scalar<V>(power - 1) * d[terms::raised<Term, axis, -2>];
      });
      d[0] = radial[N];
    });
    unfold(d);
    return d;
  }

  /// M2L, multipole to local: L_n += (mass / R) (target radius / R)^|n| sum_k M_k (source radius /
  /// R)^|k| D_(n + k).
  template <class V>
  INFALL_FUNCTION static void m2l(Local<V>& local, Moments<V> moments, Local<V> const& d,
                                  V const& mass_over_r, V const& source_ratio,
                                  V const& target_ratio) {
    rescale(moments, source_ratio);
    terms::Powers<V, Order> const weight(target_ratio, mass_over_r);
    kept_terms<0, Order>([&]<int N>() {
      constexpr int room = Order - terms::degree<N>;
      V sum = d[N];
      if constexpr (Signed) sum *= moments[0];
      kept_terms<(Signed ? 1 : 2), (room < moment_degree ? room : moment_degree)>(
          [&]<int K>() { sum += moments[K] * d[terms::product<N, K>]; });
      local[N] += sum * weight[terms::degree<N>];
    });
  }
};

}  // namespace infall
