#pragma once

#include "dynamics/fields/external_source.hpp"

namespace infall {

/// Any profile in its own frame, with its density. V is a double or a Jet.
class Shape {
 public:
  Shape(ExternalField const& field, double g)
      : plain_(about_origin(field), g),
        slope_(field.slope),
        gamma_(std::tgamma(1.5 - 0.5 * field.slope)),
        outer_gamma_(std::tgamma(1 - 0.5 * field.slope)),
        amplitude_(field.amplitude),
        half_length_(field.half_length) {}

  [[nodiscard]] INFALL_FUNCTION double size() const { return max(plain_.scale_, half_length_); }
  /// The radius at which the force has a kink, or 0.
  [[nodiscard]] INFALL_FUNCTION double seam() const {
    return plain_.profile_ == Profile::bar ? plain_.scale_ : 0;
  }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> at(Triple<V> const& x) const {
    switch (plain_.profile_) {
      case Profile::power_law:
        return power_law(x);
      case Profile::bar:
        return bar(x);
      case Profile::long_murali:
        return long_murali(x);
      default:
        return plain_.at(x);
    }
  }

  /// 4 pi G times the density, off the centre. It is 0 unless the profile `has_matter`.
  template <class V>
  [[nodiscard]] INFALL_FUNCTION V laplacian(Triple<V> const& x) const {
    double const strength = plain_.strength_;
    double const a = plain_.scale_;
    V const r = sqrt(norm2(x));
    switch (plain_.profile_) {
      case Profile::plummer:
        return disc_laplacian(x, 0, a);
      case Profile::miyamoto_nagai:
        return disc_laplacian(x, a, plain_.height_);
      case Profile::hernquist:
        return 2 * strength * a / r / (r + a) / (r + a) / (r + a);
      case Profile::nfw:
        return strength / r / (r + a) / (r + a);
      case Profile::power_law:
        return 2 * strength / (gamma_ * a * a * a) *
               exponential(-slope_ * logarithm(r / a) - r / a * (r / a));
      case Profile::logarithmic: {
        Triple<double> const& squeeze = plain_.squeeze_;
        Triple<V> const squeezed{x.x, x.y * squeeze.y, x.z * squeeze.z};
        V const sum = a * a + dot(x, squeezed);
        return strength / sum * (1 + squeeze.y + squeeze.z - 2 * norm2(squeezed) / sum);
      }
      default:
        return 0;
    }
  }

 private:
  static ExternalField about_origin(ExternalField field) {
    field.centre = {};
    return field;
  }

  template <class V>
  [[nodiscard]] INFALL_FUNCTION V disc_laplacian(Triple<V> const& x, double a, double b) const {
    V const zeta = sqrt(x.z * x.z + b * b);
    V const across2 = x.x * x.x + x.y * x.y;
    V const d2 = across2 + (a + zeta) * (a + zeta);
    return plain_.strength_ / d2 / sqrt(d2) * (b / zeta) * (b / zeta) *
           ((a * across2 + (a + 3 * zeta) * (a + zeta) * (a + zeta)) / d2 / zeta);
  }

  /// The density is as r^-slope exp(-r^2 / scale^2), so masses are incomplete gamma functions.
  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> power_law(Triple<V> const& x) const {
    constexpr double all_within = 40;
    double const a = plain_.scale_;
    V const r = sqrt(norm2(x));
    double const radius = value_of(r);
    double const central_depth = plain_.strength_ / a * outer_gamma_ / gamma_;
    if (radius == 0) return {{0, 0, 0}, -central_depth, 0};
    double const u2 = radius / a * (radius / a);
    V mass = plain_.strength_;
    double outer_depth = 0;
    if (u2 < all_within) {
      double const s = 1.5 - 0.5 * slope_;
      double term = 1 / s;
      double outer_term = 1 / (s - 0.5);
      double sum = 0;
      double outer_sum = 0;
      for (int n = 1; outer_term > 1e-17 * outer_sum; ++n) {
        sum += term;
        outer_sum += outer_term;
        term *= u2 / (s + n);
        outer_term *= u2 / (s - 0.5 + n);
      }
      double const lead = plain_.strength_ / gamma_ * std::exp(s * std::log(u2) - u2);
      double const growth = 2 * lead / radius;
      mass = through(r, lead * sum, growth, growth * (2 * s - 1 - 2 * u2) / radius);
      outer_depth = central_depth - lead / radius * outer_sum;
    }
    return plain_.cusp(x, r, mass / r / r, -value_of(mass) / radius - outer_depth);
  }

  /// Dehnen (2000, AJ 119, 800), in three dimensions as in Monari et al. (2016, MNRAS 461, 3835).
  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> bar(Triple<V> const& x) const {
    V const r2 = norm2(x);
    if (value_of(r2) == 0) return {{0, 0, 0}, 0, 0};
    V const u = sqrt(r2) / plain_.scale_;
    bool const is_inside = value_of(u) < 1;
    V const cube = is_inside ? u * u * u : 1 / (u * u * u);
    V const radial = is_inside ? cube - 2 : -cube;
    V const angular = (x.x * x.x - x.y * x.y) / r2;
    Triple<V> const slope =
        x * (angular * (3 * cube - 2 * radial)) + Triple<V>{x.x, -x.y, 0} * (2 * radial);
    return {slope * (-amplitude_ / r2), amplitude_ * value_of(radial * angular),
            -2 * amplitude_ * value_of(radial / (r2 + 1e-6 * plain_.scale_ * plain_.scale_))};
  }

  /// A needle, softened as a Miyamoto-Nagai disc is (Long and Murali 1992, ApJ 397, 44).
  template <class V>
  [[nodiscard]] INFALL_FUNCTION FieldAt<V> long_murali(Triple<V> const& x) const {
    double const l = half_length_;
    V const zeta = sqrt(x.z * x.z + plain_.height_ * plain_.height_);
    V const lift = plain_.scale_ + zeta;
    V const across2 = x.y * x.y + lift * lift;
    V const near = sqrt((x.x - l) * (x.x - l) + across2);
    V const far = sqrt((x.x + l) * (x.x + l) + across2);
    V const sum = near + far;
    V const along = 2 * plain_.strength_ / near / far / sum;
    V const across = along * sum * sum / (sum * sum - 4 * l * l);
    V const vertical = across * lift / zeta;
    return {{-along * x.x, -across * x.y, -vertical * x.z},
            -plain_.strength_ / l * std::atanh(2 * l / value_of(sum)),
            value_of(vertical)};
  }

  ExternalSource plain_;
  double slope_;
  double gamma_;  ///< Of (3 - slope) / 2, and of (2 - slope) / 2.
  double outer_gamma_;
  double amplitude_;
  double half_length_;
};

}  // namespace infall
