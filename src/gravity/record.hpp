#pragma once

// A cell's multipole record, from which its field at single particles is computed.
//
// The moments of one degree are a polynomial P, stored as its derivatives T_n = n! M_n. For the
// kernel 1 / r, only the harmonic part of P acts, and only that is stored.

#include "gravity/terms.hpp"

namespace infall::multipole {

inline constexpr int max_degree = 4;

constexpr int terms_of_degree(int degree) { return (degree + 1) * (degree + 2) / 2; }

/// A cell's record holds each degree from 2 in whole quads. This is where one starts.
constexpr int first_quad(int degree) {
  return degree <= 2 ? 0 : first_quad(degree - 1) + (terms_of_degree(degree - 1) + 3) / 4;
}

/// The record's length.
constexpr int quads_up_to(int degree) { return first_quad(degree + 1); }

/// The degree of the records that go with expansions of an order.
constexpr int degree_for(int order) { return order - 1 < max_degree ? order - 1 : max_degree; }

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

template <bool Softened, class Real, int MomentDegree>
INFALL_FUNCTION void write_record(terms::Series<Real, MomentDegree> const& moments,
                                  Quad<Real>* record) {
  terms::ascending<2, degree_for(MomentDegree + 1) + 1>([&]<int Degree>() {
    Tensor<Real, Degree> tensor{};
    terms::of_degrees<Degree, Degree>(
        [&]<int N>() { tensor[N] = moments[N] * Real(terms::factorials<N>); });
    if constexpr (!Softened) remove_traces<Degree>(tensor);
    constexpr int first = first_quad(Degree);
    terms::ascending<0, quads_up_to(Degree) - first>([&]<int K>() {
      Real const* const values = tensor.values + 4 * K;
      record[first + K] = {values[0], values[1], values[2], values[3]};
    });
  });
}

/// `read(k)` gives the k-th quad of a record.
template <class V, int Degree, class Read>
INFALL_FUNCTION Tensor<V, Degree> read_tensor(Read const& read) {
  Tensor<V, Degree> tensor;
  constexpr int first = first_quad(Degree);
  terms::ascending<0, quads_up_to(Degree) - first>([&]<int K>() {
    Quad<V> const quad = read(first + K);
    tensor.values[4 * K] = quad.x;
    tensor.values[4 * K + 1] = quad.y;
    tensor.values[4 * K + 2] = quad.z;
    tensor.values[4 * K + 3] = quad.w;
  });
  return tensor;
}

}  // namespace infall::multipole
