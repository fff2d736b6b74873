#pragma once

// A pair's force is split in two. The soft part is the solver's spline kernel, which is Newtonian
// beyond the changeover radius. The hard part is the rest, and so vanishes there.

#include "gravity/softening.hpp"

namespace infall::hybrid {

using Vector = Triple<double>;

/// For a unit of G times mass, at an offset d.
struct Changeover {
  double radius;

  [[nodiscard]] INFALL_FUNCTION Pull<double> soft(double r2) const {
    return spline_pull(1.0, spline_distance(r2, 1 / radius));
  }

  [[nodiscard]] INFALL_FUNCTION Pull<double> hard(double r2) const {
    if (r2 >= radius * radius) return {0, 0};
    Pull<double> const whole = pull_from_inverse(1.0, rsqrt(r2));
    Pull<double> const part = soft(r2);
    return {whole.potential - part.potential, whole.force - part.force};
  }

  struct Derivatives {
    Vector acceleration;
    Vector jerk;
  };
  /// Of the hard part, within the radius.
  [[nodiscard]] INFALL_FUNCTION Derivatives derivatives(Vector const& d, Vector const& v) const {
    double const r2 = norm2(d);
    double const inverse = rsqrt(r2);
    double const q = r2 * inverse / radius;
    double const q3 = q * q * q;
    double const rest3 = (1 - q) * (1 - q) * (1 - q);
    // The hard share of Newton's force, and q times its derivative.
    double const share = q < 0.5 ? 1 - q3 * (32.0 / 3 + q * q * (32 * q - 38.4))
                                 : 16.0 / 15 * rest3 * (1 - q) * (1 + q * (4 + 10 * q));
    double const slope = q < 0.5 ? -q3 * (32 - 192 * q * q * (1 - q)) : -64 * q3 * rest3;
    double const inverse3 = inverse * inverse * inverse;
    double const radial = (slope - 3 * share) * dot(d, v) * inverse * inverse;
    return {d * (share * inverse3), (v * share + d * radial) * inverse3};
  }
};

}  // namespace infall::hybrid
