#pragma once

// Errors against the self-test's sums in double, which share no code with the solver.

#include <infall/solver.hpp>
#include <vector>

#include "selftest/reference.hpp"

namespace infall::test {

using selftest::norm;
using selftest::reference_force;

struct Errors {
  double p99 = 0;
  double max = 0;
  double potential_p99 = 0;
};

/// Of up to `samples` evenly spaced particles.
Errors errors_of(std::vector<Force> const& forces, Particles const& particles,
                 SolverOptions const& options, std::size_t samples = 1500);

Errors errors_at(std::vector<Force> const& forces, std::vector<Vector3> const& points,
                 Particles const& sources, SolverOptions const& options,
                 std::size_t samples = 1500);

struct Solution {
  Evaluation report;
  std::vector<Force> forces;
  double potential_energy = 0;

  /// About the time taken, in units of one pair, from counts.
  [[nodiscard]] double work() const;
};

Solution solve(Particles const& particles, SolverOptions const& options);

}  // namespace infall::test
