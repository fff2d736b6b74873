#include "solver/reference.hpp"

#include <algorithm>
#include <cmath>

namespace infall::test {
namespace {

template <class Exact>
Errors compare(std::vector<Force> const& forces, std::size_t samples, Exact const& exact_in_row) {
  samples = std::min(samples, forces.size());
  std::vector<double> force_errors(samples);
  std::vector<double> potential_errors(samples);
#pragma omp parallel for
  for (std::size_t k = 0; k < samples; ++k) {
    std::size_t const row = k * forces.size() / samples;
    Force const exact = exact_in_row(row);
    Vector3 difference{};
    for (int axis = 0; axis < 3; ++axis) {
      difference[axis] = forces[row].acceleration[axis] - exact.acceleration[axis];
    }
    auto const relative = [](double error, double size) {
      if (std::isnan(error)) return HUGE_VAL;
      return error == 0 ? 0 : std::abs(error / size);
    };
    force_errors[k] = relative(norm(difference), norm(exact.acceleration));
    potential_errors[k] = relative(forces[row].potential - exact.potential, exact.potential);
  }
  std::sort(force_errors.begin(), force_errors.end());
  std::sort(potential_errors.begin(), potential_errors.end());
  std::size_t const p99 = samples * 99 / 100;
  return {force_errors[p99], force_errors.back(), potential_errors[p99]};
}

}  // namespace

Errors errors_of(std::vector<Force> const& forces, Particles const& particles,
                 SolverOptions const& options, std::size_t samples) {
  return compare(forces, samples, [&](std::size_t row) {
    return reference_force(particles, options, particles.positions[row],
                           selftest::softening_of(particles, options, row), row);
  });
}

Errors errors_at(std::vector<Force> const& forces, std::vector<Vector3> const& points,
                 Particles const& sources, SolverOptions const& options, std::size_t samples) {
  return compare(forces, samples, [&](std::size_t row) {
    return reference_force(sources, options, points[row], 0, sources.size());
  });
}

double Solution::work() const {
  return static_cast<double>(report.pair_interactions + 5 * report.cell_particle_interactions +
                             60 * report.cell_cell_interactions);
}

Solution solve(Particles const& particles, SolverOptions const& options) {
  Solver solver(options);
  solver.set_particles(particles);
  Evaluation const report = solver.evaluate();
  return {report, solver.forces(), solver.potential_energy()};
}

}  // namespace infall::test
