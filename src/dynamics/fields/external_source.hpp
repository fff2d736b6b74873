#pragma once

#include <cmath>
#include <infall/simulation.hpp>
#include <vector>

#include "core/vector.hpp"
#include "dynamics/fields/jet.hpp"
#include "dynamics/fields/kinds.hpp"

namespace infall {

/// A field at one point. With V a Jet, the acceleration has its derivatives along an orbit.
template <class V>
struct FieldAt {
  Triple<V> acceleration;
  double potential;
  double rate;  ///< The square of the highest frequency of an orbit there.

  friend INFALL_FUNCTION FieldAt operator+(FieldAt const& a, FieldAt const& b) {
    return {a.acceleration + b.acceleration, a.potential + b.potential, a.rate + b.rate};
  }
};
using ExternalPull = FieldAt<double>;

/// An ExternalField as kernels take it. The potentials are those of Binney and Tremaine (2008).
class ExternalSource {
 public:
  ExternalSource(ExternalField const& field, double g)
      : profile_(field.profile),
        centre_{field.centre[0], field.centre[1], field.centre[2]},
        strength_(profile_ == Profile::logarithmic ? field.speed * field.speed : g * field.mass),
        scale_(field.scale),
        height_(field.height),
        harmonics_{field.j2, field.j4, field.j6},
        squeeze_{1, std::pow(field.y_ratio, -2), std::pow(field.z_ratio, -2)},
        uniform_{field.acceleration[0], field.acceleration[1], field.acceleration[2]} {}

  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> at(Triple<V> const& position) const {
    Triple<V> const x = position - as<V>(centre_);
    switch (profile_) {
      case Profile::point_mass:
        return point_mass(x);
      case Profile::plummer:
        return disc(x, 0, scale_);
      case Profile::miyamoto_nagai:
        return disc(x, scale_, height_);
      case Profile::hernquist:
        return hernquist(x);
      case Profile::nfw:
        return nfw(x);
      case Profile::logarithmic:
        return logarithmic(x);
      default:
        return {as<V>(uniform_), -value_of(dot(as<V>(uniform_), x)), 0};
    }
  }

 private:
  friend class Shape;

  /// -(G M / r) (1 - sum of J_n (R / r)^n P_n(z / r)).
  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> point_mass(Triple<V> const& x) const {
    V const r = sqrt(norm2(x));
    V const mu = x.z / r;
    double const harmonics[] = {harmonics_.x, harmonics_.y, harmonics_.z};
    V potential = -1;
    V outward = -1;
    V upward = 0;
    V previous = 1;  // P_(n-1), P_n and its slope.
    V legendre = mu;
    V slope = 1;
    V power = scale_ / r;
    for (int n = 2; n <= 6; ++n) {
      V const next = ((2 * n - 1) * mu * legendre - (n - 1) * previous) * (1.0 / n);
      slope = n * legendre + mu * slope;
      previous = legendre;
      legendre = next;
      power = power * (scale_ / r);
      V const weight = n % 2 == 0 ? harmonics[n / 2 - 1] * power : V(0);
      potential = potential + weight * legendre;
      outward = outward + weight * ((n + 1) * legendre + mu * slope);
      upward = upward - weight * slope;
    }
    V const rate = strength_ / r / r / r;
    return {(x * outward + Triple<V>{0, 0, upward * r}) * rate, value_of(strength_ / r * potential),
            value_of(rate)};
  }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> disc(Triple<V> const& x, double a, double b) const {
    V const zeta = sqrt(x.z * x.z + b * b);
    V const d = sqrt(x.x * x.x + x.y * x.y + (a + zeta) * (a + zeta));
    V const radial = strength_ / d / d / d;
    V const vertical = radial * (a + zeta) / zeta;
    return {{-radial * x.x, -radial * x.y, -vertical * x.z},
            -strength_ / value_of(d),
            value_of(vertical)};
  }

  /// The frequency diverges at the centre, but no orbit stays there.
  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> cusp(Triple<V> const& x, V const& r, V const& inward,
                                                double potential) const {
    return {x * (value_of(r) > 0 ? -inward / r : V(0)), potential,
            value_of(inward) / (value_of(r) + 1e-3 * scale_)};
  }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> hernquist(Triple<V> const& x) const {
    V const r = sqrt(norm2(x));
    V const depth = strength_ / (r + scale_);
    return cusp(x, r, depth / (r + scale_), -value_of(depth));
  }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> nfw(Triple<V> const& x) const {
    V const r = sqrt(norm2(x));
    V const u = r / scale_;
    V const depth = value_of(u) > 0 ? log_1p(u) / u : V(1);
    // The difference cancels near the centre.
    V const inward =
        value_of(u) > 1e-4 ? (depth - 1 / (1 + u)) / u : 0.5 - u * (2.0 / 3 - 0.75 * u);
    return cusp(x, r, strength_ / scale_ / scale_ * inward, -strength_ / scale_ * value_of(depth));
  }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> logarithmic(Triple<V> const& x) const {
    Triple<V> const squeezed{x.x, x.y * squeeze_.y, x.z * squeeze_.z};
    V const sum = scale_ * scale_ + dot(x, squeezed);
    return {squeezed * (-strength_ / sum), 0.5 * strength_ * std::log(value_of(sum)),
            strength_ / value_of(sum) * largest(squeeze_)};
  }

  Profile profile_;
  Triple<double> centre_;
  double strength_;  ///< G M, or the square of the speed.
  double scale_;
  double height_;
  Triple<double> harmonics_;
  Triple<double> squeeze_;
  Triple<double> uniform_;
};

/// Those that kernels take along, as opposed to MovingFields.
inline std::vector<ExternalSource> external_sources(SimulationOptions const& options) {
  std::vector<ExternalSource> sources;
  sources.reserve(options.external_fields.size());
  for (ExternalField const& field : options.external_fields) {
    if (is_plain(field)) sources.emplace_back(field, options.gravity.gravitational_constant);
  }
  return sources;
}

/// `total`, with the sources' fields at `x` added.
INFALL_FUNCTION ExternalPull total_pull(ExternalSource const* sources, int count,
                                        Triple<double> const& x, ExternalPull total) {
  for (int k = 0; k < count; ++k) total = total + sources[k].at(x);
  return total;
}

}  // namespace infall
