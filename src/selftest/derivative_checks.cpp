#include <numbers>

#include "models/benchmark_sets.hpp"
#include "selftest/check.hpp"
#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

constexpr std::size_t derivative_count = 20'000;
constexpr std::size_t derivative_samples = 64;

struct Trial {
  SolverOptions options;
  Particles particles = models::benchmark_set("uniform", derivative_count);
  Solver solver{options};

  explicit Trial(double softening) : options{.method = Method::fmm, .softening = softening} {
    solver.set_particles(particles);
  }

  /// On a particle, were it moved along an axis.
  [[nodiscard]] Force exact(std::size_t row, int axis = 0, double shift = 0) const {
    Vector3 place = particles.positions[row];
    place[axis] += shift;
    return reference_force(particles, options, place, options.softening.value_or(0), row);
  }
};

/// Of the forces, and of a tenth of the tides', whose reference is a central difference.
double tide_error(double softening) {
  Trial trial(softening);
  require_precision(trial.solver.evaluate_with_tides(), Precision::mixed);
  std::vector<double> tides(9 * derivative_count);
  trial.solver.write_tides({tides.data(), derivative_count, 9});
  constexpr double step = 1e-6;
  double sum2 = 0;
  for (std::size_t row = 0; row < derivative_samples; ++row) {
    double error = 0;
    double size = 0;
    for (int j = 0; j < 3; ++j) {
      Vector3 const ahead = trial.exact(row, j, step).acceleration;
      Vector3 const behind = trial.exact(row, j, -step).acceleration;
      for (int i = 0; i < 3; ++i) {
        double const slope = (ahead[i] - behind[i]) / (2 * step);
        error = std::hypot(error, tides[9 * row + 3 * i + j] - slope);
        size = std::hypot(size, slope);
      }
    }
    sum2 += error / size * error / size;
  }
  return worse(std::sqrt(sum2 / derivative_samples) / 10,
               sampled_force_error(trial.solver.forces(), trial.particles, trial.options, 0,
                                   derivative_samples));
}

/// Every point of a cubic lattice has an isotropic tide, whose trace is that of the background.
double lattice_tide_error() {
  constexpr int side = 16;
  Particles lattice;
  for (int k = 0; k < side * side * side; ++k) {
    int const row = k / side;
    int const plane = row / side;
    lattice.positions.push_back({k % side + 0.3, row % side + 0.4, plane + 0.5});
    lattice.masses.push_back(1);
  }
  Solver solver({.box = Vector3{side, side, side}});
  solver.set_particles(lattice);
  std::vector<double> tides(9 * lattice.size());
  solver.write_tides({tides.data(), lattice.size(), 9});
  double error = 0;
  for (std::size_t k = 0; k < tides.size(); ++k)
    error = worse(error, std::abs(tides[k] * 0.75 / std::numbers::pi - (k % 9 % 4 == 0 ? 1 : 0)));
  return error;
}

/// For the energy plus the total force along x, with the cotangents held fixed. The gradients are
/// then -m a by a position, and phi / 2 - a_x by a mass.
double gradient_error(double softening) {
  Trial trial(softening);
  std::vector<double> const& masses = trial.particles.masses;
  std::vector<Vector3> of_accelerations;
  std::vector<double> of_potentials;
  for (double const mass : masses) {
    of_accelerations.push_back({mass, 0, 0});
    of_potentials.push_back(mass / 2);
  }
  std::vector<Vector3> by_position(derivative_count);
  std::vector<double> by_mass(derivative_count);
  require_precision(
      trial.solver.write_gradients({of_accelerations, of_potentials}, {by_position, by_mass}),
      Precision::mixed);
  std::vector<Force> found;
  std::vector<Force> exact;
  for (std::size_t row = 0; row < derivative_samples; ++row) {
    auto const [x, y, z] = by_position[row];
    double const m = masses[row];
    exact.push_back(trial.exact(row));
    found.push_back({{-x / m, -y / m, -z / m}, 2 * (by_mass[row] + exact.back().acceleration[0])});
  }
  return force_error(found, exact);
}

}  // namespace

Checks derivative_checks() {
  return {{"tides", 1e-3, [] { return tide_error(0); }},
          {"tides, softened", 1e-3, [] { return tide_error(0.06); }},
          {"tides, even box", 1e-2, lattice_tide_error},
          {"gradients", 1e-2, [] { return gradient_error(0); }},
          {"gradients, softened", 1e-2, [] { return gradient_error(0.06); }}};
}

}  // namespace infall::selftest
