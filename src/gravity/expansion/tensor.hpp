#pragma once

// The moments of one degree are a polynomial P, held as its derivatives T_n = n! M_n.

#include "gravity/expansion/terms.hpp"

namespace infall::multipole {

constexpr int terms_of_degree(int degree) { return (degree + 1) * (degree + 2) / 2; }

template <class V, int Degree>
struct Tensor {
  static constexpr int first = terms::first(Degree);
  V values[(terms_of_degree(Degree) + 3) / 4 * 4];

  INFALL_FUNCTION V& operator[](int term) { return values[term - first]; }
  INFALL_FUNCTION V const& operator[](int term) const { return values[term - first]; }
};

template <class V, int Degree>
INFALL_FUNCTION Tensor<V, Degree - 2> laplacian(Tensor<V, Degree> const& tensor) {
  Tensor<V, Degree - 2> trace;
  terms::of_degrees<Degree - 2, Degree - 2>([&]<int N>() {
    trace[N] = tensor[terms::raised<N, 0, 2>] + tensor[terms::raised<N, 1, 2>] +
               tensor[terms::raised<N, 2, 2>];
  });
  return trace;
}

/// P - r^2 [Laplacian P - r^2 (...) / (4 (2k - 3))] / (2 (2k - 1)), for P of degree k = `Original`.
template <int Original, class Real, int Degree>
INFALL_FUNCTION void remove_traces(Tensor<Real, Degree>& tensor) {
  if constexpr (Degree >= 2) {
    auto trace = laplacian(tensor);
    remove_traces<Original>(trace);
    constexpr int j = (Original - Degree) / 2 + 1;
    terms::of_degrees<Degree, Degree>([&]<int N>() {
      terms::ascending<0, 3>([&]<int Axis>() {
        constexpr int power = terms::power<N, Axis>;
        if constexpr (power >= 2) {
          constexpr Real share = Real(power * (power - 1)) / (2 * j * (2 * Original - 2 * j + 1));
          tensor[N] -= share * trace[terms::raised<N, Axis, -2>];
        }
      });
    });
  }
}

template <int Degree, class Real, class Moments>
INFALL_FUNCTION Tensor<Real, Degree> tensor_of(Moments const& moments) {
  Tensor<Real, Degree> tensor{};
  terms::of_degrees<Degree, Degree>(
      [&]<int N>() { tensor[N] = moments[N] * Real(terms::factorials<N>); });
  return tensor;
}

template <class Real, int Count>
INFALL_FUNCTION void write_quads(Real const (&values)[Count], Quad<Real>* quads) {
  terms::ascending<0, Count / 4>([&]<int K>() {
    quads[K] = {values[4 * K], values[4 * K + 1], values[4 * K + 2], values[4 * K + 3]};
  });
}

/// `read(k)` gives the k-th quad.
template <class Read, class V, int Count>
INFALL_FUNCTION void read_quads(Read const& read, V (&values)[Count]) {
  terms::ascending<0, Count / 4>([&]<int K>() {
    Quad<V> const quad = read(K);
    values[4 * K] = quad.x;
    values[4 * K + 1] = quad.y;
    values[4 * K + 2] = quad.z;
    values[4 * K + 3] = quad.w;
  });
}

}  // namespace infall::multipole
