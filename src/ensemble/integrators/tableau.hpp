#pragma once

// A Runge-Kutta method applied to x'' = a(x, v). With the stages' velocities put into the sums for
// the positions, only their accelerations need be kept.

#include <array>
#include <vector>

#include "ensemble/kernels/forces.hpp"

namespace infall::ensemble::tableau {

inline constexpr int max_stages = 6;

/// A row of Butcher's tableau: a stage's coefficients, or a set of weights.
using Row = std::array<long double, max_stages>;

/// A row on the device is its sum, itself, and its product with the stages' matrix.
inline constexpr int row_size = 1 + 2 * max_stages;

/// The first `stages` rows are the stages.
inline std::vector<double> flattened(std::vector<Row> const& rows, int stages) {
  std::vector<double> flat(rows.size() * row_size);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    long double sum = 0;
    for (int j = 0; j < stages; ++j) {
      long double product = 0;
      for (int k = 0; k < stages; ++k) product += rows[i][k] * rows[k][j];
      sum += rows[i][j];
      flat[i * row_size + 1 + j] = static_cast<double>(rows[i][j]);
      flat[i * row_size + 1 + max_stages + j] = static_cast<double>(product);
    }
    flat[i * row_size] = static_cast<double>(sum);
  }
  return flat;
}

template <class Crew, class N>
struct Stages {
  Triple<N> a[max_stages][Crew::slots];

  /// Calls `put(slot, dx, dv)` with the change that a row makes, from the first `known` stages.
  template <class Put>
  INFALL_FUNCTION void combine(System<Crew> const& system, Coordinates<Crew, N> const& now, Real h,
                               int row, int known, Put const& put) const {
    double const* const weights = system.physics.constants + row * row_size;
    system.crew.each([&](int k) {
      Triple<N> dx{};
      Triple<N> dv{};
      INFALL_NO_UNROLL
      for (int j = 0; j < known; ++j) {
        dv = dv + a[j][k] * Real(weights[1 + j]);
        dx = dx + a[j][k] * Real(weights[1 + max_stages + j]);
      }
      put(k, (now.v[k] * Real(weights[0]) + dx * h) * h, dv * h);
    });
  }

  INFALL_FUNCTION void move(System<Crew> const& system, Coordinates<Crew, N> const& now, Real h,
                            int row, int known, Coordinates<Crew, N>& next) const {
    combine(system, now, h, row, known, [&](int k, Triple<N> const& dx, Triple<N> const& dv) {
      next.x[k] = now.x[k] + dx;
      next.v[k] = now.v[k] + dv;
    });
  }
};

}  // namespace infall::ensemble::tableau
