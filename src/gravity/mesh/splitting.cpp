#include "gravity/mesh/splitting.hpp"

#include <Eigen/QR>
#include <numbers>

namespace infall {
namespace {

using std::numbers::pi;

/// The spherical Bessel functions j_n(x) / x^n from n = 0 to `highest`, by Miller's recurrence.
std::vector<double> scaled_bessels(int highest, double x) {
  std::vector<double> values(highest + 1);
  double above = 0;
  double value = 1e-200;
  for (int n = highest + 20 + static_cast<int>(1.2 * x); n > 0; --n) {
    // Dividing by this keeps the numbers in range.
    double const scale = n > highest ? 1 / (2 * n + 1 + x) : 1;
    double const below = (2 * n + 1) * value - x * x * above;
    above = value * scale;
    value = below * scale;
    if (n - 1 <= highest) values[n - 1] = value;
  }
  // j_0 and j_1 have no zero in common.
  double const j0 = x == 0 ? 1 : std::sin(x) / x;
  bool const uses_j0 = x < 1 || std::abs(std::sin(x)) > 0.5;
  double const norm = uses_j0 ? j0 / values[0] : (j0 - std::cos(x)) / (x * x) / values[1];
  for (double& scaled : values) scaled *= norm;
  return values;
}

/// What each power of v adds to the shape. With 1 / r outside, v^0 is the potential of a shell. The
/// others follow from Sonine's integral.
std::vector<double> shapes_of_powers(int degree, double k) {
  std::vector<double> shapes = scaled_bessels(degree + 1, k);
  double factor = k * k;
  for (int j = 1; j <= degree; ++j) {
    factor *= 2 * j;
    shapes[j] = factor * shapes[j + 1];
  }
  shapes.pop_back();
  return shapes;
}

/// The share of a wave's squared force that a mesh of unit spacing gets wrong, with the best
/// influence function (Hockney and Eastwood 1988, section 8-3), averaged over directions.
double lost_share(Window const& window, double k) {
  constexpr int directions = 12;
  double kept = 0;
  for (int n = 0; n < directions; ++n) {
    // A Fibonacci lattice on the half sphere.
    double const z = (n + 0.5) / directions;
    double const across = std::sqrt(1 - z * z);
    double const angle = 2 * pi * std::numbers::phi * n;
    double own = 1;
    double slope = 0;
    for (double const part : {across * std::cos(angle), across * std::sin(angle), z}) {
      if (std::abs(k * part) > pi) own = 0;
      if (own == 0) break;
      AliasSums const sums = AliasSums::of(window, k * part, 1);
      own *= sums.own / sums.power;
      slope += sums.slope;
    }
    if (own > 0) kept += own * own * k * k / slope / directions;
  }
  return std::max(1 - kept, 0.0);
}

}  // namespace

AliasSums AliasSums::of(Window const& window, double k, double spacing) {
  constexpr int aliases = 12;
  double const phase = k * spacing;
  double const sine = 2 * std::sin(phase / 2);
  AliasSums sums{k, 1, 0, 0};
  for (int alias = -aliases; alias <= aliases; ++alias) {
    double const shifted = phase + 2 * pi * alias;
    double const box = shifted == 0 ? 1 : sine / shifted;
    double transform = 1 - shifted * shifted / (window.notch * window.notch);
    for (int factor = 0; factor < window.order; ++factor) transform *= box;
    if (alias == 0) sums.own = transform * transform;
    sums.power += transform * transform;
    sums.slope += transform * transform * shifted * shifted;
  }
  sums.slope /= sums.power * spacing * spacing;
  return sums;
}

// The mean squared error is 8 times the integral over k of shape^2 times the lost share.
Splitting::Splitting(Window const& window, double ratio) : coefficients_{1, 0.5} {
  constexpr int waves = 96;
  constexpr double last_wave = 4 * pi;
  Eigen::MatrixXd free_terms(waves, window.degree - 1);
  Eigen::VectorXd fixed_terms(waves);
  for (int n = 0; n < waves; ++n) {
    double const k = (n + 0.5) * last_wave / waves;
    double const weight = std::sqrt(lost_share(window, k));
    std::vector<double> const shapes = shapes_of_powers(window.degree, k * ratio);
    fixed_terms(n) = -weight * (coefficients_[0] * shapes[0] + coefficients_[1] * shapes[1]);
    for (int j = 2; j <= window.degree; ++j) free_terms(n, j - 2) = weight * shapes[j];
  }
  Eigen::VectorXd const best = free_terms.householderQr().solve(fixed_terms);
  coefficients_.insert(coefficients_.end(), best.begin(), best.end());
}

double Splitting::shape(double k) const {
  std::vector<double> const shapes =
      shapes_of_powers(static_cast<int>(coefficients_.size()) - 1, k);
  double sum = 0;
  for (std::size_t j = 0; j < shapes.size(); ++j) sum += coefficients_[j] * shapes[j];
  return sum;
}

double Splitting::remainder() const {
  double sum = 0.5;
  double moment = 1.0 / 3;  // Of v^j r^2, from 0 to 1.
  for (int j = 0; j < std::ssize(coefficients_); ++j) {
    sum -= coefficients_[j] * moment;
    moment *= (2.0 * j + 2) / (2 * j + 5);
  }
  return 4 * pi * sum;
}

}  // namespace infall
