#pragma once

// The numbers that integrators are written in: a double in each lane, or that with its derivative.

#include <doubles.hpp>
#include <type_traits>

#include "core/vector.hpp"

namespace infall::ensemble {

using doubles::any;
using doubles::Flag;
using doubles::Real;

/// A value, and its change with a small change of the initial state. An integrator that runs on
/// these also gives its own tangent map, exactly.
struct Dual {
  Real value;
  Real slope;

  Dual() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a constant is a number with no slope.
  INFALL_FUNCTION Dual(Real x, Real dx = 0.0) : value(x), slope(dx) {}

  friend INFALL_FUNCTION Dual operator+(Dual a, Dual b) {
    return {a.value + b.value, a.slope + b.slope};
  }
  friend INFALL_FUNCTION Dual operator-(Dual a, Dual b) {
    return {a.value - b.value, a.slope - b.slope};
  }
  friend INFALL_FUNCTION Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
  }
  friend INFALL_FUNCTION Dual operator/(Dual a, Dual b) { return a * (1.0 / b); }
  friend INFALL_FUNCTION Dual operator+(Real a, Dual b) { return {a + b.value, b.slope}; }
  friend INFALL_FUNCTION Dual operator-(Real a, Dual b) { return {a - b.value, -b.slope}; }
  friend INFALL_FUNCTION Dual operator*(Real a, Dual b) { return {a * b.value, a * b.slope}; }
  friend INFALL_FUNCTION Dual operator/(Real a, Dual b) {
    Real const inverse = 1.0 / b.value;
    return a * Dual(inverse, -inverse * inverse * b.slope);
  }
  friend INFALL_FUNCTION Dual rsqrt(Dual a) {
    Real const root = rsqrt(a.value);
    return {root, -0.5 * root * root * root * a.slope};
  }
};

INFALL_FUNCTION Triple<Dual> operator*(Triple<Dual> const& a, Real const& factor) {
  return {factor * a.x, factor * a.y, factor * a.z};
}

template <class N>
inline constexpr bool has_slope = std::is_same_v<N, Dual>;

INFALL_FUNCTION Real value_of(Real x) { return x; }
INFALL_FUNCTION Real value_of(Dual x) { return x.value; }
template <class N>
INFALL_FUNCTION Triple<Real> value_of(Triple<N> const& a) {
  return {value_of(a.x), value_of(a.y), value_of(a.z)};
}
INFALL_FUNCTION Triple<Real> slope_of(Triple<Dual> const& a) {
  return {a.x.slope, a.y.slope, a.z.slope};
}

/// Applies `function` to each Real of a number or a vector, with its like in any others.
template <class Function, class T, class... Others>
INFALL_FUNCTION T each_part(Function const& function, T const& a, Others const&... others) {
  if constexpr (std::is_same_v<T, Real>) {
    return function(a, others...);
  } else if constexpr (std::is_same_v<T, Dual>) {
    return {function(a.value, others.value...), function(a.slope, others.slope...)};
  } else {
    return {each_part(function, a.x, others.x...), each_part(function, a.y, others.y...),
            each_part(function, a.z, others.z...)};
  }
}

/// Lane by lane. The condition is a Flag, or a bool that is the same in all lanes.
template <class Condition, class T>
INFALL_FUNCTION T choose(Condition condition, T const& if_true,
                         std::type_identity_t<T> const& if_false) {
  auto const pick = [&](Real a, Real b) {
    if constexpr (std::is_same_v<Condition, bool>) {
      return condition ? a : b;
    } else {
      return select(condition, a, b);
    }
  };
  return each_part(pick, if_true, if_false);
}

/// These numbers, as few_body/lanes.hpp asks for them.
struct Lanes {
  using Real = doubles::Real;
  using Flag = doubles::Flag;

  static INFALL_FUNCTION bool any(Flag flag) { return doubles::any(flag); }
  template <class Condition, class T>
  static INFALL_FUNCTION T choose(Condition condition, T const& if_true,
                                  std::type_identity_t<T> const& if_false) {
    return ensemble::choose(condition, if_true, if_false);
  }
  template <class T>
  static INFALL_FUNCTION auto value_of(T const& number) {
    return ensemble::value_of(number);
  }
};

INFALL_FUNCTION Real one_if(Flag flag) { return choose(flag, Real(1.0), 0.0); }

}  // namespace infall::ensemble
