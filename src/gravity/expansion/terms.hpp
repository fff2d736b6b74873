#pragma once

// Compile-time bookkeeping for polynomials in x, y and z. A term x^a y^b z^c has one number, and
// terms are numbered by degree: 1; x, y, z; xx, xy, xz, yy, yz, zz; and so on.

#include <scalar.hpp>
#include <utility>

namespace infall::terms {

/// The number of terms of lower degree, which is the number of x^degree.
constexpr int first(int degree) { return degree * (degree + 1) * (degree + 2) / 6; }

constexpr int number(int a, int b, int c) {
  return first(a + b + c) + (b + c) * (b + c + 1) / 2 + c;
}

constexpr int degree_of(int term) {
  int degree = 0;
  while (first(degree + 1) <= term) ++degree;
  return degree;
}

constexpr int power_of(int term, int axis) {
  int const degree = degree_of(term);
  int c = term - first(degree);
  int b_plus_c = 0;
  while (c > b_plus_c) c -= ++b_plus_c;
  if (axis == 0) return degree - b_plus_c;
  return axis == 1 ? b_plus_c - c : c;
}

/// The axis with the smallest power above zero: recurrences along it are the shortest.
constexpr int shortest_axis_of(int term) {
  int best = 0;
  for (int axis = 1; axis < 3; ++axis) {
    int const power = power_of(term, axis);
    if (power > 0 && (power_of(term, best) == 0 || power < power_of(term, best))) best = axis;
  }
  return best;
}

template <int Term>
inline constexpr int degree = degree_of(Term);

template <int Term, int Axis>
inline constexpr int power = power_of(Term, Axis);

template <int Term>
inline constexpr int shortest_axis = shortest_axis_of(Term);

/// The term times Axis^By, where By may be negative.
template <int Term, int Axis, int By>
inline constexpr int raised =
    number(power<Term, 0> + (Axis == 0 ? By : 0), power<Term, 1> + (Axis == 1 ? By : 0),
           power<Term, 2> + (Axis == 2 ? By : 0));

template <int A, int B>
inline constexpr int product =
    number(power<A, 0> + power<B, 0>, power<A, 1> + power<B, 1>, power<A, 2> + power<B, 2>);

constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

/// a! b! c!
template <int Term>
inline constexpr int factorials =
    factorial(power<Term, 0>) * factorial(power<Term, 1>) * factorial(power<Term, 2>);

template <int Start, int Step, class Body, int... Offset>
INFALL_FUNCTION void unroll(Body const& body, std::integer_sequence<int, Offset...> /*offsets*/) {
  (body.template operator()<Start + Step * Offset>(), ...);
}

/// Calls `body<I>()` for I = Begin ... End - 1.
template <int Begin, int End, class Body>
INFALL_FUNCTION void ascending(Body const& body) {
  if constexpr (End > Begin) unroll<Begin, 1>(body, std::make_integer_sequence<int, End - Begin>());
}

/// Calls `body<I>()` for I = End - 1 ... Begin.
template <int Begin, int End, class Body>
INFALL_FUNCTION void descending(Body const& body) {
  if constexpr (End > Begin) {
    unroll<End - 1, -1>(body, std::make_integer_sequence<int, End - Begin>());
  }
}

/// Calls `body<Term>()` for the terms of degrees Low to High, ascending.
template <int Low, int High, class Body>
INFALL_FUNCTION void of_degrees(Body const& body) {
  ascending<first(Low), first(High + 1)>(body);
}

/// A coefficient for each term up to a degree. Indexed by constants alone, it lives in registers,
/// and coefficients that are never read cost nothing.
template <class V, int Degree>
struct Series {
  V coefficients[first(Degree + 1)];

  INFALL_FUNCTION V& operator[](int term) { return coefficients[term]; }
  INFALL_FUNCTION V const& operator[](int term) const { return coefficients[term]; }
};

/// x^a y^b z^c / (a! b! c!) for each term.
template <int Degree, class V, class Point>
INFALL_FUNCTION Series<V, Degree> monomials(Point const& point) {
  Series<V, Degree> value;
  value[0] = Scalar<V>(1);
  of_degrees<1, Degree>([&]<int Term>() {
    constexpr int axis = shortest_axis<Term>;
    constexpr auto share = Scalar<V>(1) / power<Term, axis>;
    value[Term] = value[raised<Term, axis, -1>] * (point.template along<axis>() * share);
  });
  return value;
}

/// base^0 ... base^Highest, times a common factor.
template <class V, int Highest>
struct Powers {
  V value[Highest + 1];

  INFALL_FUNCTION Powers(V const& base, V const& factor) {
    value[0] = factor;
    ascending<0, Highest>([&]<int N>() { value[N + 1] = value[N] * base; });
  }
  INFALL_FUNCTION V const& operator[](int n) const { return value[n]; }
};

}  // namespace infall::terms
