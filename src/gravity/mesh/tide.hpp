#pragma once

#include "core/vector.hpp"

namespace infall {

/// A tidal tensor, d a_i / d x_j.
template <class V>
struct Tide {
  Triple<V> diagonal;  ///< xx, yy and zz.
  Triple<V> mixed;     ///< yz, xz and xy.

  friend INFALL_FUNCTION Tide operator+(Tide const& a, Tide const& b) {
    return {a.diagonal + b.diagonal, a.mixed + b.mixed};
  }
  friend INFALL_FUNCTION Tide operator-(Tide const& a, Tide const& b) {
    return {a.diagonal - b.diagonal, a.mixed - b.mixed};
  }
  friend INFALL_FUNCTION Tide operator*(Tide const& a, V const& factor) {
    return {a.diagonal * factor, a.mixed * factor};
  }
  /// Frobenius's.
  friend INFALL_FUNCTION V norm2(Tide const& a) { return norm2(a.diagonal) + 2 * norm2(a.mixed); }

  INFALL_FUNCTION static Tide isotropic(V const& value) {
    return {{value, value, value}, {V(0), V(0), V(0)}};
  }
  /// Adds `factor` d d.
  INFALL_FUNCTION void add_along(Triple<V> const& d, V const& factor) {
    Triple<V> const s = d * factor;
    *this = *this + Tide{{s.x * d.x, s.y * d.y, s.z * d.z}, {s.y * d.z, s.x * d.z, s.x * d.y}};
  }
};

template <class To, class From>
INFALL_FUNCTION Tide<To> as(Tide<From> const& tide) {
  return {as<To>(tide.diagonal), as<To>(tide.mixed)};
}

/// Tides laid out as `tensors_at` takes them.
template <class Real>
struct TideRows {
  Quad<Real>* quads = nullptr;
  std::ptrdiff_t count = 0;

  INFALL_FUNCTION void set(int row, Tide<Real> const& tide) const {
    auto const& [diagonal, mixed] = tide;
    quads[row] = {diagonal.x, mixed.z, mixed.y, 0};
    quads[count + row] = {mixed.z, diagonal.y, mixed.x, 0};
    quads[2 * count + row] = {mixed.y, mixed.x, diagonal.z, 0};
  }
  INFALL_FUNCTION Tide<Real> operator[](int row) const {
    Quad<Real> const x = quads[row];
    Quad<Real> const y = quads[count + row];
    return {{x.x, y.y, Quad<Real>(quads[2 * count + row]).z}, {y.z, x.z, x.y}};
  }
};

}  // namespace infall
