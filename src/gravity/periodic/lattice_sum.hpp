#pragma once

#include <array>
#include <vector>

namespace infall {

/// The potential of all images but the near ones, as a linear map from the sources' moments to a
/// polynomial. Coordinates run from -1 to 1 across the box on each axis, and potentials (with their
/// sign reversed) are for a longest side of 1.
///
/// The kernel is Ewald's periodic potential less the near images' 1 / r. It is interpolated in
/// Chebyshev polynomials, which converge up to the box's corners, where a Taylor series is slow.
class LatticeSum {
 public:
  /// `reach` is the number of near images each way.
  LatticeSum(std::array<double, 3> const& sides, std::array<int, 3> const& reach, int degree);

  /// From sum m x^i y^j z^k to the coefficients of x^i y^j z^k. Both are at `[(i n + j) n + k]`,
  /// with n = degree + 1, and are zero past the total degree.
  [[nodiscard]] std::vector<double> potential_of(std::vector<double> moments) const;

  /// What a unit mass's own images, near and far, add to its potential.
  [[nodiscard]] double self_potential() const { return self_potential_; }

 private:
  using Matrix = std::vector<double>;  ///< n by n.

  void truncate(std::vector<double>& cube) const;
  /// Applies `matrix` along `axis` of `cube`, and adds the result to `sum`.
  void add_product(Matrix const& matrix, int axis, std::vector<double> const& cube,
                   std::vector<double>& sum) const;
  [[nodiscard]] std::vector<double> on_all_axes(Matrix const& matrix,
                                                std::vector<double> cube) const;

  int n_;
  double self_potential_;
  Matrix chebyshev_;  ///< The coefficient of x^j in T_i.
  Matrix chebyshev_transposed_;
  std::vector<Matrix> splits_;  ///< T_2a((x - y) / 2) as a sum of T_i(x) T_j(y).
  std::vector<Matrix>
      along_z_;  ///< For each (a, b), the kernel's sum of splits over its third index.
};

}  // namespace infall
