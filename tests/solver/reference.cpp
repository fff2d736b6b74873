#include "solver/reference.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace infall::test {
namespace {

double softening_of(Particles const& particles, SolverOptions const& options, std::size_t row) {
  if (!options.type_softening.empty() && options.type_softening.contains(particles.type(row))) {
    return options.type_softening.at(particles.type(row));
  }
  return options.softening.value_or(particles.softenings.empty() ? 0 : particles.softenings[row]);
}

/// Minus the potential, and the force over the distance. The spline is in the form of Hernquist and
/// Katz (1989), whose length is half the support.
std::pair<double, double> kernel(Kernel kind, double r2, double softening) {
  double const h = 1.4 * softening;
  if (kind == Kernel::plummer || r2 >= 4 * h * h) {
    double const inverse =
        1 / std::sqrt(r2 + (kind == Kernel::plummer ? softening * softening : 0));
    return {inverse, inverse * inverse * inverse};
  }
  double const u = std::sqrt(r2) / h;
  double const u2 = u * u;
  double const u3 = u2 * u;
  if (u < 1) {
    return {(1.4 - 2 * u2 / 3 + 0.3 * u2 * u2 - 0.1 * u2 * u3) / h,
            (4.0 / 3 - 1.2 * u2 + 0.5 * u3) / (h * h * h)};
  }
  return {(-1 / (15 * u) + 1.6 - 4 * u2 / 3 + u3 - 0.3 * u2 * u2 + u2 * u3 / 30) / h,
          (-1 / (15 * u3) + 8.0 / 3 - 3 * u + 1.2 * u2 - u3 / 6) / (h * h * h)};
}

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

double norm(Vector3 const& vector) { return std::hypot(vector[0], vector[1], vector[2]); }

Force reference_force(Particles const& sources, SolverOptions const& options, Vector3 const& point,
                      double softening, std::size_t skipped) {
  Force force{};
  bool const is_mean = options.pair_softening == PairSoftening::mean && skipped < sources.size();
  for (std::size_t row = 0; row < sources.size(); ++row) {
    if (row == skipped || sources.masses[row] == 0) continue;
    auto const& [x, y, z] = sources.positions[row];
    Vector3 const d{x - point[0], y - point[1], z - point[2]};
    double const own = softening_of(sources, options, row);
    auto const [f, g] = kernel(options.kernel, d[0] * d[0] + d[1] * d[1] + d[2] * d[2],
                               is_mean ? (own + softening) / 2 : std::max(own, softening));
    double const gm = options.gravitational_constant * sources.masses[row];
    force.potential -= gm * f;
    for (int axis = 0; axis < 3; ++axis) force.acceleration[axis] += gm * g * d[axis];
  }
  return force;
}

Errors errors_of(std::vector<Force> const& forces, Particles const& particles,
                 SolverOptions const& options, std::size_t samples) {
  return compare(forces, samples, [&](std::size_t row) {
    return reference_force(particles, options, particles.positions[row],
                           softening_of(particles, options, row), row);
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
