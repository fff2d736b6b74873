#pragma once

#include <cmath>
#include <functional>
#include <infall/error.hpp>
#include <infall/solver.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall::selftest {

/// A bound is zero where the answer is exact. The others are the accuracy asked for, or a few times
/// what sound kernels give.
struct Check {
  std::string name;
  double bound;
  std::function<double()> error;
  std::string skipped_because{};
};

using Checks = std::vector<Check>;

// These use one rank's device, and never communicate.
Checks primitive_checks();
Checks gravity_checks();
Checks derivative_checks();
Checks orbit_checks();
Checks analysis_checks();
/// These are collective.
Checks rank_checks(Communicator const& ranks);

/// The larger of two errors. NaN counts as infinite.
inline double worse(double a, double b) {
  return std::isnan(a) || std::isnan(b) ? HUGE_VAL : std::max(a, b);
}

/// The solver mends a failed audit by going over to double, which would hide a faulty kernel.
inline void require_precision(Evaluation const& report, Precision precision) {
  if (report.precision != precision)
    throw Error("the solver's own audit failed in mixed precision");
}

double distance(Vector3 const& a, Vector3 const& b);

/// The rms error of the accelerations or of the potentials, whichever is larger, each over its rms.
double force_error(std::span<Force const> found, std::span<Force const> exact);

/// That error at `samples` evenly spaced particles, of those from row `first` on that have
/// `forces`.
double sampled_force_error(std::span<Force const> forces, Particles const& all,
                           SolverOptions const& options, std::size_t first, std::size_t samples);

/// The largest distance between corresponding positions.
double largest_distance(std::span<Vector3 const> found, std::span<Vector3 const> exact);

/// The reason to skip a check that needs Kokkos Kernels, or nothing.
std::string without_sparse_products();

}  // namespace infall::selftest
