#include "solver/ewald_reference.hpp"

#include <algorithm>
#include <cmath>

namespace infall::test {

Errors periodic_errors_of(std::vector<Force> const& forces, Particles const& particles,
                          SolverOptions const& options, std::size_t samples) {
  std::vector<std::size_t> rows(samples);
  for (std::size_t k = 0; k < samples; ++k) rows[k] = k * particles.size() / samples;
  std::vector<Force> const exact = ewald_forces(particles, options, rows);

  std::vector<double> strengths;
  double potential2 = 0;
  double mass = 0;
  for (std::size_t row = 0; row < forces.size(); ++row) {
    strengths.push_back(norm(forces[row].acceleration));
    potential2 += std::pow(forces[row].potential, 2) / static_cast<double>(forces.size());
    mass += particles.masses[row];
  }
  std::ranges::sort(strengths);
  double const median = strengths[strengths.size() / 2];
  auto const [x, y, z] = options.box.value_or(Vector3{});
  double const least_potential =
      std::max(std::sqrt(potential2), 0.02 * mass / std::cbrt(x * y * z));

  std::vector<double> force_errors;
  std::vector<double> potential_errors;
  for (std::size_t k = 0; k < samples; ++k) {
    auto const& [got, potential] = forces[rows[k]];
    Vector3 const& right = exact[k].acceleration;
    double const error = norm({got[0] - right[0], got[1] - right[1], got[2] - right[2]});
    force_errors.push_back(std::isnan(error) ? HUGE_VAL : error / std::max(norm(right), median));
    potential_errors.push_back(std::abs(potential - exact[k].potential) /
                               std::max(std::abs(exact[k].potential), least_potential));
  }
  std::ranges::sort(force_errors);
  std::ranges::sort(potential_errors);
  std::size_t const p99 = (samples - 1) * 99 / 100;
  return {force_errors[p99], force_errors.back(), potential_errors[p99]};
}

}  // namespace infall::test
