#pragma once

// Three-vectors of numbers, or of SIMD vectors of numbers.

#include <scalar.hpp>

#include "core/wrap.hpp"

namespace infall {

template <class V>
struct Triple {
  V x, y, z;

  template <int Axis>
  [[nodiscard]] INFALL_FUNCTION V const& along() const {
    if constexpr (Axis == 0) {
      return x;
    } else if constexpr (Axis == 1) {
      return y;
    } else {
      return z;
    }
  }

  friend INFALL_FUNCTION Triple operator+(Triple const& a, Triple const& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend INFALL_FUNCTION Triple operator-(Triple const& a, Triple const& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend INFALL_FUNCTION Triple operator*(Triple const& a, V const& factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
  }
  friend INFALL_FUNCTION V dot(Triple const& a, Triple const& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
  }
  friend INFALL_FUNCTION Triple cross(Triple const& a, Triple const& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  /// |a|^2 + start, in three fused operations.
  friend INFALL_FUNCTION V norm2(Triple const& a, V const& start) {
    return start + a.x * a.x + a.y * a.y + a.z * a.z;
  }
  friend INFALL_FUNCTION V norm2(Triple const& a) { return dot(a, a); }
  friend INFALL_FUNCTION Triple lower(Triple const& a, Triple const& b) {
    return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
  }
  friend INFALL_FUNCTION Triple upper(Triple const& a, Triple const& b) {
    return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
  }
  friend INFALL_FUNCTION Triple magnitudes(Triple const& a) {
    return {abs(a.x), abs(a.y), abs(a.z)};
  }
  friend INFALL_FUNCTION V largest(Triple const& a) { return max(a.x, max(a.y, a.z)); }
};

template <class V>
INFALL_FUNCTION Triple<V> xyz(Quad<V> const& quad) {
  return {quad.x, quad.y, quad.z};
}

template <class V>
INFALL_FUNCTION Quad<V> join(Triple<V> const& triple, std::type_identity_t<V> const& w) {
  return {triple.x, triple.y, triple.z, w};
}

template <class V>
INFALL_FUNCTION Quad<V> operator+(Quad<V> const& a, Quad<V> const& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

/// Changes precision, or spreads numbers over all lanes.
template <class To, class From>
INFALL_FUNCTION Triple<To> as(Triple<From> const& a) {
  return {static_cast<To>(a.x), static_cast<To>(a.y), static_cast<To>(a.z)};
}

template <class To, class From>
INFALL_FUNCTION Quad<To> as(Quad<From> const& a) {
  return join(as<To>(xyz(a)), static_cast<To>(a.w));
}

/// |a|, also where its square would overflow or underflow.
template <Number T>
INFALL_FUNCTION T length(Triple<T> const& a) {
  T const scale = largest(magnitudes(a));
  return scale > 0 ? scale * sqrt(norm2(Triple<T>{a.x / scale, a.y / scale, a.z / scale})) : scale;
}

/// An axis-aligned box.
template <class T>
struct Box {
  Triple<T> low, high;

  INFALL_FUNCTION static Box around(Triple<T> const& point) { return {point, point}; }
  INFALL_FUNCTION void include(Box const& other) {
    low = lower(low, other.low);
    high = upper(high, other.high);
  }
  [[nodiscard]] INFALL_FUNCTION Triple<T> centre() const { return (low + high) * T(0.5); }
  [[nodiscard]] INFALL_FUNCTION Triple<T> half() const { return (high - low) * T(0.5); }
  [[nodiscard]] INFALL_FUNCTION T longest_side() const { return largest(high - low); }
};

/// The image of a point that lies in a periodic box.
INFALL_FUNCTION Triple<double> wrapped(Triple<double> const& point, Box<double> const& box) {
  return {wrapped(point.x, box.low.x, box.high.x), wrapped(point.y, box.low.y, box.high.y),
          wrapped(point.z, box.low.z, box.high.z)};
}

}  // namespace infall
