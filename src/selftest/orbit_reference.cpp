#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

/// The time derivatives of positions and velocities.
struct Slopes {
  std::vector<Vector3> velocities;
  std::vector<Vector3> accelerations;
};

Slopes slopes_of(Particles const& particles, SolverOptions const& options) {
  Slopes slopes{particles.velocities, {}};
  for (std::size_t row = 0; row < particles.size(); ++row) {
    Force const force = reference_force(particles, options, particles.positions[row],
                                        softening_of(particles, options, row), row);
    slopes.accelerations.push_back(force.acceleration);
  }
  return slopes;
}

Particles along(Particles particles, Slopes const& slopes, double time) {
  for (std::size_t row = 0; row < particles.size(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      particles.positions[row][axis] += time * slopes.velocities[row][axis];
      particles.velocities[row][axis] += time * slopes.accelerations[row][axis];
    }
  }
  return particles;
}

}  // namespace

std::vector<Vector3> reference_orbits(Particles particles, SolverOptions const& options,
                                      double time, int steps) {
  double const h = time / steps;
  for (int step = 0; step < steps; ++step) {
    Slopes const k1 = slopes_of(particles, options);
    Slopes const k2 = slopes_of(along(particles, k1, h / 2), options);
    Slopes const k3 = slopes_of(along(particles, k2, h / 2), options);
    Slopes const k4 = slopes_of(along(particles, k3, h), options);
    particles = along(along(along(along(particles, k1, h / 6), k2, h / 3), k3, h / 3), k4, h / 6);
  }
  return particles.positions;
}

}  // namespace infall::selftest
