#pragma once

// The estimates of a DerivativeProblem for tides.

#include <tuning.hpp>

#include "gravity/derivatives/derivative_walk.hpp"
#include "gravity/derivatives/nearby.hpp"
#include "gravity/periodic/images.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// Before any walk, a tide is taken to be the sum of these multiples of `highest_density` and of
/// `strongest_outer_tide`. They are fitted so that the first walk passes its audit.
inline constexpr double tide_per_density = 22;
inline constexpr double tide_per_outer_tide = 6;

/// A source that errs by a in the acceleration errs by about a / d in the tide. The nearest cells
/// are about as far as a bucket's mass would be, if it gave the whole tide.
struct TideScale {
  double least;
  double bucket_mass;

  [[nodiscard]] INFALL_FUNCTION Quad<float> estimate(double size2) const {
    double const acceleration = std::cbrt((size2 + least * least) * bucket_mass);
    return as<float>(Quad<double>{min(acceleration, 1e30), 0, 0, least});
  }
};

template <class Real>
TideScale scale_of(DerivativeProblem<Real> const& problem, Scene const& scene) {
  Units const units = problem.trees.sources.cells().units;
  double const mass = scene.bodies.total_mass * units.mass;
  double const side = scene.box ? mean_side(*scene.box) * units.length : extent_of(problem);
  return {(scene.box ? least_periodic_tide : least_open_tide) * mass / (side * side * side),
          mass * tuning::bucket_size /
              std::max<double>(static_cast<double>(scene.total_count), tuning::bucket_size)};
}

template <class Real>
void guess_from_density(Exec const& exec, Cells<Real> const& cells, TideScale scale,
                        Quad<float>* estimates) {
  for_each_index(
      "infall::derivatives::guess_tides", exec, cells.buckets, KOKKOS_LAMBDA(int bucket) {
        double const size = tide_per_density * highest_density(cells, bucket) +
                            tide_per_outer_tide * strongest_outer_tide(cells, bucket);
        Quad<float> const estimate = scale.estimate(size * size);
        Span const span = cells.contents[bucket];
        for (int k = 0; k < span.count; ++k) estimates[cells.rows[span.first + k]] = estimate;
      });
}

/// Leaves in the `overstatements`, unless they are null, the share by which each earlier estimate
/// was too large.
template <class Real>
void estimate_from_tides(Exec const& exec, Quad<Real> const* tides, int count, TideScale scale,
                         Quad<float>* estimates, float* overstatements) {
  for_each_index(
      "infall::derivatives::estimate_tides", exec, count, KOKKOS_LAMBDA(int row) {
        double size2 = 0;
        for (std::ptrdiff_t k = 0; k < 3; ++k)
          size2 += norm2(as<double>(xyz(tides[k * count + row])));
        Quad<float> const now = scale.estimate(size2);
        if (overstatements != nullptr) {
          float const earlier = estimates[row].x;
          overstatements[row] = earlier <= now.x ? 0 : min(earlier / now.x - 1, 10.0F);
        }
        estimates[row] = now;
      });
}

inline double sum_of(Exec const& exec, ReducePlan<Sums<1>>& plan, float const* values, int count) {
  if (count == 0) return 0;
  return plan
      .reduce(
          "infall::derivatives::overstatement", exec, count,
          KOKKOS_LAMBDA(int row) { return Sums<1>{values[row]}; })
      .values[0];
}

}  // namespace infall
