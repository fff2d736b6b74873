#pragma once

// A pair's force is split into a hard part and a soft one. The hard share falls from 1 at a tenth
// of the changeover radius to 0 at that radius, with three continuous derivatives. The tree sums
// the spline kernel, which is Newtonian from there on too, and neighbours make up the difference.

#include "gravity/softening.hpp"

namespace infall::hybrid {

using Vector = Triple<double>;

/// For a unit of G times mass, at an offset d. A force is the factor of d.
struct Changeover {
  double radius;

  [[nodiscard]] INFALL_FUNCTION Pull<double> from_tree(double r2) const {
    return spline_pull(1.0, spline_distance(r2, 1 / radius));
  }

  /// What the tree lacks of Newton's law.
  [[nodiscard]] INFALL_FUNCTION Pull<double> beyond_tree(double r2) const {
    if (r2 >= radius * radius) return {0, 0};
    Pull<double> const whole = pull_from_inverse(1.0, rsqrt(r2));
    Pull<double> const part = from_tree(r2);
    return {whole.potential - part.potential, whole.force - part.force};
  }

  [[nodiscard]] INFALL_FUNCTION double soft_force(double r2) const {
    if (r2 <= inner * inner * radius * radius) return 0;
    double const r = sqrt(r2);
    return soft_share(progress(r)) / (r * r2);
  }

  [[nodiscard]] INFALL_FUNCTION double hard_share(double r2) const {
    return r2 <= inner * inner * radius * radius ? 1 : 1 - soft_share(progress(sqrt(r2)));
  }

  struct Derivatives {
    Vector acceleration;
    Vector jerk;
  };
  [[nodiscard]] INFALL_FUNCTION Derivatives hard(Vector const& d, Vector const& v) const {
    double const r2 = norm2(d);
    double const inverse = rsqrt(r2);
    double const r = r2 * inverse;
    double const x = progress(r);
    double const share = 1 - soft_share(x);
    double const bump = x * (1 - x);
    double const slope = -140 * bump * bump * bump / ((1 - inner) * radius);
    double const inverse3 = inverse * inverse * inverse;
    double const radial = (slope * r - 3 * share) * dot(d, v) * inverse * inverse;
    return {d * (share * inverse3), (v * share + d * radial) * inverse3};
  }

 private:
  /// Binaries within this share of the radius feel no kicks from each other, which would beat with
  /// their orbits.
  static constexpr double inner = 0.1;

  [[nodiscard]] INFALL_FUNCTION double progress(double r) const {
    return min(max((r / radius - inner) / (1 - inner), 0.0), 1.0);
  }
  static INFALL_FUNCTION double soft_share(double x) {
    return x * x * x * x * (35 + x * (-84 + x * (70 - 20 * x)));
  }
};

}  // namespace infall::hybrid
