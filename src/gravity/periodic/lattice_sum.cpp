#include "gravity/periodic/lattice_sum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace infall {
namespace {

using Point = std::array<double, 3>;
using std::numbers::pi;

/// Calls `action(x, y, z)` for the whole numbers up to `reach` each way.
template <class Action>
void for_each_cell(std::array<int, 3> const& reach, Action const& action) {
  for (int x = -reach[0]; x <= reach[0]; ++x) {
    for (int y = -reach[1]; y <= reach[1]; ++y) {
      for (int z = -reach[2]; z <= reach[2]; ++z) action(x, y, z);
    }
  }
}

/// Ewald's (1921) potential of a unit mass, with zero mean, less 1 / r for each near image.
double far_potential(Point const& offset, Point const& sides, std::array<int, 3> const& near) {
  // Both series are cut where their terms have fallen by exp(-cut^2).
  constexpr double cut = 5.6;
  double const volume = sides[0] * sides[1] * sides[2];
  double const alpha = 2 / std::cbrt(volume);
  std::array<int, 3> images{};
  std::array<int, 3> waves{};
  for (int axis = 0; axis < 3; ++axis) {
    images[axis] = std::max(near[axis], static_cast<int>(cut / alpha / sides[axis]) + 1);
    waves[axis] = static_cast<int>(cut * alpha * sides[axis] / pi);
  }

  double sum = -pi / (alpha * alpha * volume);
  for_each_cell(images, [&](int x, int y, int z) {
    double const r =
        std::hypot(offset[0] + x * sides[0], offset[1] + y * sides[1], offset[2] + z * sides[2]);
    if (std::abs(x) <= near[0] && std::abs(y) <= near[1] && std::abs(z) <= near[2]) {
      sum -= r > 1e-9 ? std::erf(alpha * r) / r : 2 * alpha * std::numbers::inv_sqrtpi;
    } else if (alpha * r < cut) {
      sum += std::erfc(alpha * r) / r;
    }
  });
  for_each_cell(waves, [&](int x, int y, int z) {
    Point const k{2 * pi * x / sides[0], 2 * pi * y / sides[1], 2 * pi * z / sides[2]};
    double const k2 = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
    double const exponent = k2 / (4 * alpha * alpha);
    if (k2 == 0 || exponent > cut * cut) return;
    sum += 4 * pi / (volume * k2) * std::exp(-exponent) *
           std::cos(k[0] * offset[0] + k[1] * offset[1] + k[2] * offset[2]);
  });
  return sum;
}

/// Interpolation by T_0 ... T_(count - 1), at the zeros of the next.
struct Nodes {
  int count;

  [[nodiscard]] double angle(int node) const { return pi * (node + 0.5) / count; }
  [[nodiscard]] double place(int node) const { return std::cos(angle(node)); }
  /// A node's share in the coefficient of T_degree.
  [[nodiscard]] double weight(int degree, int node) const {
    return (degree == 0 ? 1.0 : 2.0) / count * std::cos(degree * angle(node));
  }
};

/// The kernel is even along each axis. This gives its coefficients of T_2a T_2b T_2c, for a, b and
/// c below `half`.
std::vector<double> kernel_coefficients(Point const& sides, std::array<int, 3> const& near,
                                        int half) {
  Nodes const nodes{2 * half};
  std::vector<double> values;
  for (int x = 0; x < half; ++x) {
    for (int y = 0; y < half; ++y) {
      for (int z = 0; z < half; ++z) {
        values.push_back(far_potential(
            {sides[0] * nodes.place(x), sides[1] * nodes.place(y), sides[2] * nodes.place(z)},
            sides, near));
      }
    }
  }
  for (int const stride : {1, half, half * half}) {
    std::vector<double> transformed(values.size());
    for (int place = 0; place < std::ssize(values); ++place) {
      int const a = place / stride % half;
      for (int node = 0; node < half; ++node) {
        transformed[place] += 2 * nodes.weight(2 * a, node) * values[place + (node - a) * stride];
      }
    }
    values = std::move(transformed);
  }
  return values;
}

/// T_degree((x - y) / 2) as a sum of T_i(x) T_j(y), for i and j below n.
std::vector<double> split(int degree, int n) {
  Nodes const nodes{std::max(degree + 1, n)};
  std::vector<double> weights;
  for (int i = 0; i < n; ++i) {
    for (int x = 0; x < nodes.count; ++x) weights.push_back(nodes.weight(i, x));
  }
  std::vector<double> matrix(std::size_t{1} * n * n);
  for (int x = 0; x < nodes.count; ++x) {
    for (int y = 0; y < nodes.count; ++y) {
      double const value = std::cos(degree * std::acos((nodes.place(x) - nodes.place(y)) / 2));
      for (int i = 0; i < n; ++i) {
        // The others are exactly zero.
        for (int j = i % 2; j < n && i + j <= degree; j += 2) {
          matrix[i * n + j] += weights[i * nodes.count + x] * weights[j * nodes.count + y] * value;
        }
      }
    }
  }
  return matrix;
}

}  // namespace

LatticeSum::LatticeSum(Point const& sides, std::array<int, 3> const& reach, int degree)
    : n_(degree + 1),
      self_potential_(far_potential({}, sides, reach)),
      chebyshev_(std::size_t{1} * n_ * n_),
      chebyshev_transposed_(chebyshev_) {
  for_each_cell(reach, [&](int x, int y, int z) {
    double const r = std::hypot(x * sides[0], y * sides[1], z * sides[2]);
    if (r > 0) self_potential_ += 1 / r;
  });

  // T_(i + 1) = 2 x T_i - T_(i - 1)
  for (int i = 0; i < n_; ++i) {
    for (int j = 0; j <= i; ++j) {
      double value = i == j ? 1 : 0;
      if (i > 1)
        value = (j > 0 ? 2 * chebyshev_[(i - 1) * n_ + j - 1] : 0) - chebyshev_[(i - 2) * n_ + j];
      chebyshev_[i * n_ + j] = chebyshev_transposed_[j * n_ + i] = value;
    }
  }

  // Offsets span twice the box, so the kernel needs a higher degree than sources and targets do.
  int const half = (3 * degree + 9) / 4;
  std::vector<double> const kernel = kernel_coefficients(sides, reach, half);
  for (int a = 0; a < half; ++a) splits_.push_back(split(2 * a, n_));
  along_z_.assign(std::size_t{1} * half * half, Matrix(chebyshev_.size()));
  for (std::size_t place = 0; place < kernel.size(); ++place) {
    for (std::size_t k = 0; k < chebyshev_.size(); ++k) {
      along_z_[place / half][k] += kernel[place] * splits_[place % half][k];
    }
  }
}

std::vector<double> LatticeSum::potential_of(std::vector<double> moments) const {
  std::vector<double> sources = on_all_axes(chebyshev_, std::move(moments));
  truncate(sources);
  std::size_t const half = splits_.size();
  std::vector<double> potential(sources.size());
  std::vector<double> after_x(sources.size());
  std::vector<double> after_y(sources.size());
  for (std::size_t a = 0; a < half; ++a) {
    std::ranges::fill(after_x, 0);
    add_product(splits_[a], 0, sources, after_x);
    for (std::size_t b = 0; b < half; ++b) {
      std::ranges::fill(after_y, 0);
      add_product(splits_[b], 1, after_x, after_y);
      add_product(along_z_[a * half + b], 2, after_y, potential);
    }
  }
  truncate(potential);
  return on_all_axes(chebyshev_transposed_, std::move(potential));
}

void LatticeSum::truncate(std::vector<double>& cube) const {
  for (int place = 0; place < std::ssize(cube); ++place) {
    if (place / (n_ * n_) + place / n_ % n_ + place % n_ >= n_) cube[place] = 0;
  }
}

void LatticeSum::add_product(Matrix const& matrix, int axis, std::vector<double> const& cube,
                             std::vector<double>& sum) const {
  int const stride = axis == 2 ? 1 : (axis == 1 ? n_ : n_ * n_);
  for (int i = 0; i < n_; ++i) {
    // Every matrix here keeps parity.
    for (int j = i % 2; j < n_; j += 2) {
      double const factor = matrix[i * n_ + j];
      if (factor == 0) continue;
      for (int outer = 0; outer < std::ssize(cube); outer += n_ * stride) {
        for (int inner = outer; inner < outer + stride; ++inner) {
          sum[inner + i * stride] += factor * cube[inner + j * stride];
        }
      }
    }
  }
}

std::vector<double> LatticeSum::on_all_axes(Matrix const& matrix, std::vector<double> cube) const {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> product(cube.size());
    add_product(matrix, axis, cube, product);
    cube = std::move(product);
  }
  return cube;
}

}  // namespace infall
