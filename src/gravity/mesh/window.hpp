#pragma once

// The weights with which a particle is spread over the mesh, along one axis. Lengths are in
// spacings of the mesh.
//
// A window is B + B'' / notch^2, where B is the B-spline of its order. Like B, it has the least
// support for its order, and a transform with zeros of that order at the multiples of 2 pi (Blu,
// Thevenaz and Unser 2001). Those keep a lattice and the strong long waves of gravity from
// aliasing. The second term adds a zero where the worst aliases are, which halves the error.

#include <array>

namespace infall {

struct Window {
  int order;  ///< The points that it covers.
  double notch;
  int degree;  ///< Of the Splitting that goes with it. A higher one would gain little.
  /// Among unit masses at random, one to a unit of volume, the rms error of the acceleration is
  /// error_factor * cutoff^(-1/2) * (cutoff / spacing)^(-error_slope). This is fitted to the least
  /// error that Splitting finds.
  double error_factor;
  double error_slope;
};

inline constexpr std::array<Window, 3> windows{
    {{5, 4.9, 5, 0.85, 4.4}, {6, 4.5, 5, 1.15, 5.2}, {8, 4.6, 8, 12, 7.75}}};
/// The only one in double, and the one of the audits.
inline constexpr Window finest_window = windows.back();

constexpr Window window_of(int order) {
  for (Window const& window : windows) {
    if (window.order == order) return window;
  }
  return finest_window;
}

/// A particle at i + 1/2 + t, with |t| <= 1/2, gives the point i + k the weight
/// sum_j values[j][k] t^j. Points past the order get none.
template <class Real, int Order, int Points>
struct WindowPolynomials {
  Real values[Order][Points] = {};

  /// Of the window or its `derivative`, from the B-spline's sum of truncated powers.
  explicit constexpr WindowPolynomials(int derivative) {
    constexpr double notch = window_of(Order).notch;
    for (int k = 0; k < Order; ++k) {
      double factorial = 1;
      for (int j = 0; j < Order; factorial *= ++j) {
        double const x = Order - k - 0.5;
        values[j][k] = static_cast<Real>(
            (spline(x, j + derivative) + spline(x, j + derivative + 2) / (notch * notch)) /
            factorial);
      }
    }
  }

 private:
  static constexpr double spline(double x, int derivative) {
    if (derivative >= Order) return 0;
    double sum = 0;
    double binomial = 1;
    for (int knot = 0; knot < x; ++knot) {
      double term = binomial;
      for (int power = 1; power < Order - derivative; ++power) term *= (x - knot) / power;
      sum += term;
      binomial *= static_cast<double>(knot - Order) / (knot + 1);
    }
    return sum;
  }
};

}  // namespace infall
