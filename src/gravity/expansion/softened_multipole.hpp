#pragma once

// A cell's field at single particles, up to the hexadecapole, for a softened kernel.
//
// By Hobson's theorem, a polynomial P of degree k gives P(d/dx) f = sum_j f_(k - j) Laplacian^j P /
// (2^j j!), with f_n the radial derivatives.

#include "gravity/expansion/radial.hpp"
#include "gravity/expansion/tensor.hpp"

namespace infall::multipole {

/// The field of one cell at one point, summed degree by degree in units of mass and R.
template <class V, int Highest>
class Evaluation {
 public:
  /// `offset` points from the cell's centre of mass to the particle.
  INFALL_FUNCTION Evaluation(SofteningLaw law, Triple<V> const& offset, V const& radius,
                             V const& softening)
      : radial_(radial_derivatives<Highest + 1, true>(law, norm2(offset), softening, radius)),
        direction_(offset * radial_.inverse_scale),
        ratio_(radius * radial_.inverse_scale, Real(1)),
        monomials_(terms::monomials<(Highest > 0 ? Highest - 1 : 0), V>(direction_)),
        potential_(radial_.value[0]),
        along_(radial_.value[1]) {}

  /// Degrees must come in order, from 2.
  template <int Degree>
  INFALL_FUNCTION void add(Tensor<V, Degree> const& tensor) {
    add_laplacian<0>(tensor, ratio_[Degree]);
  }

  INFALL_FUNCTION void finish(V const& mass, Quad<V>& field) const {
    V const mass_over_r = mass * radial_.inverse_scale;
    V const mass_over_r2 = mass_over_r * radial_.inverse_scale;
    Triple<V> acceleration = direction_ * along_;
    if constexpr (Highest >= 2) acceleration = acceleration + across_;
    field = field + join(acceleration * mass_over_r2, potential_ * mass_over_r);
  }

 private:
  using Real = Scalar<V>;

  template <int J, int Degree>
  INFALL_FUNCTION void add_laplacian(Tensor<V, Degree> const& tensor, V const& weight) {
    V const factor = weight * radial_.value[Degree + J];
    V const next_factor = weight * radial_.value[Degree + J + 1];
    if constexpr (Degree == 0) {
      potential_ += factor * tensor[0];
      along_ += next_factor * tensor[0];
    } else {
      Triple<V> const gradient{derivative<0>(tensor), derivative<1>(tensor), derivative<2>(tensor)};
      V const value = dot(gradient, direction_) * Real(1.0 / Degree);
      potential_ += factor * value;
      along_ += next_factor * value;
      across_ = Degree == 2 && J == 0 ? gradient * factor : across_ + gradient * factor;
    }
    if constexpr (Degree >= 2) {
      add_laplacian<J + 1>(laplacian(tensor), weight * Real(0.5 / (J + 1)));
    }
  }

  template <int Axis, int Degree>
  [[nodiscard]] INFALL_FUNCTION V derivative(Tensor<V, Degree> const& tensor) const {
    constexpr int first = terms::first(Degree - 1);
    V sum = tensor[terms::raised<first, Axis, 1>] * monomials_[first];
    terms::ascending<first + 1, terms::first(Degree)>(
        [&]<int N>() { sum += tensor[terms::raised<N, Axis, 1>] * monomials_[N]; });
    return sum;
  }

  Radial<V, Highest + 1> radial_;
  Triple<V> direction_;
  terms::Powers<V, Highest> ratio_;
  terms::Series<V, (Highest > 0 ? Highest - 1 : 0)> monomials_;
  V potential_;
  V along_;             ///< The acceleration along the direction...
  Triple<V> across_{};  ///< ...and the rest of it.
};

/// As `Harmonic`, with a record that holds all terms of each degree, in whole quads.
struct Softened {
  static constexpr int quads_up_to(int degree) {
    return degree < 2 ? 0 : quads_up_to(degree - 1) + (terms_of_degree(degree) + 3) / 4;
  }
  template <int Degree>
  static constexpr int quads = quads_up_to(Degree);

  template <int Highest, class Real, class Moments>
  INFALL_FUNCTION static void write(Moments const& moments, Quad<Real>* record) {
    terms::ascending<2, Highest + 1>([&]<int Degree>() {
      write_quads(tensor_of<Degree, Real>(moments).values, record + quads<Degree - 1>);
    });
  }

  template <int Highest, class V, class Read>
  INFALL_FUNCTION static void add_field(SofteningLaw law, Triple<V> const& offset, V const& mass,
                                        V const& radius, V const& softening, Read const& read,
                                        Quad<V>& field) {
    Evaluation<V, Highest> evaluation(law, offset, radius, softening);
    terms::ascending<2, Highest + 1>([&]<int Degree>() {
      Tensor<V, Degree> tensor;
      read_quads([&](int k) { return read(quads<Degree - 1> + k); }, tensor.values);
      evaluation.add(tensor);
    });
    evaluation.finish(mass, field);
  }
};

}  // namespace infall::multipole
