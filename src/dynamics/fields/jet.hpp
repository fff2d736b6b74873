#pragma once

#include "core/vector.hpp"

namespace infall {

/// A quantity with its first two derivatives in time, which arithmetic carries by the chain rule.
struct Jet {
  double value;
  double first;
  double second;

  // NOLINTNEXTLINE(google-explicit-constructor): a constant is a jet.
  INFALL_FUNCTION Jet(double f, double df = 0, double ddf = 0) : value(f), first(df), second(ddf) {}

  /// f of this, from f, f' and f'' at its value.
  [[nodiscard]] INFALL_FUNCTION Jet through(double f, double df, double ddf) const {
    return {f, df * first, df * second + ddf * first * first};
  }

  friend INFALL_FUNCTION Jet operator+(Jet const& a, Jet const& b) {
    return {a.value + b.value, a.first + b.first, a.second + b.second};
  }
  friend INFALL_FUNCTION Jet operator-(Jet const& a) { return {-a.value, -a.first, -a.second}; }
  friend INFALL_FUNCTION Jet operator-(Jet const& a, Jet const& b) { return a + -b; }
  friend INFALL_FUNCTION Jet operator*(Jet const& a, Jet const& b) {
    return {a.value * b.value, a.first * b.value + a.value * b.first,
            a.second * b.value + 2 * a.first * b.first + a.value * b.second};
  }
  friend INFALL_FUNCTION Jet operator/(Jet const& a, Jet const& b) {
    double const inverse = 1 / b.value;
    double const quotient = a.value * inverse;
    double const slope = (a.first - quotient * b.first) * inverse;
    return {quotient, slope, (a.second - 2 * slope * b.first - quotient * b.second) * inverse};
  }
  friend INFALL_FUNCTION Jet sqrt(Jet const& a) {
    double const root = std::sqrt(a.value);
    return a.through(root, 0.5 / root, -0.25 / root / a.value);
  }
};

INFALL_FUNCTION double value_of(double x) { return x; }
INFALL_FUNCTION double value_of(Jet const& x) { return x.value; }

INFALL_FUNCTION double log_1p(double x) { return std::log1p(x); }
INFALL_FUNCTION Jet log_1p(Jet const& x) {
  double const slope = 1 / (1 + x.value);
  return x.through(std::log1p(x.value), slope, -slope * slope);
}

/// f of x, from f, f' and f'' at its value.
INFALL_FUNCTION double through(double /*x*/, double f, double /*df*/, double /*ddf*/) { return f; }
INFALL_FUNCTION Jet through(Jet const& x, double f, double df, double ddf) {
  return x.through(f, df, ddf);
}

template <class V>
INFALL_FUNCTION V exponential(V const& x) {
  double const f = std::exp(value_of(x));
  return through(x, f, f, f);
}

template <class V>
INFALL_FUNCTION V logarithm(V const& x) {
  double const slope = 1 / value_of(x);
  return through(x, std::log(value_of(x)), slope, -slope * slope);
}

template <class V>
INFALL_FUNCTION Triple<double> values_of(Triple<V> const& x) {
  return {value_of(x.x), value_of(x.y), value_of(x.z)};
}
INFALL_FUNCTION Triple<double> firsts_of(Triple<Jet> const& x) {
  return {x.x.first, x.y.first, x.z.first};
}
INFALL_FUNCTION Triple<double> seconds_of(Triple<Jet> const& x) {
  return {x.x.second, x.y.second, x.z.second};
}
INFALL_FUNCTION Triple<Jet> jets_of(Triple<double> const& x, Triple<double> const& first,
                                    Triple<double> const& second) {
  return {{x.x, first.x, second.x}, {x.y, first.y, second.y}, {x.z, first.z, second.z}};
}

}  // namespace infall
