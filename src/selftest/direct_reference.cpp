#include <algorithm>
#include <cmath>
#include <utility>

#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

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

}  // namespace

double norm(Vector3 const& vector) { return std::hypot(vector[0], vector[1], vector[2]); }

double softening_of(Particles const& particles, SolverOptions const& options, std::size_t row) {
  if (!options.type_softening.empty() && options.type_softening.contains(particles.type(row))) {
    return options.type_softening.at(particles.type(row));
  }
  return options.softening.value_or(particles.softenings.empty() ? 0 : particles.softenings[row]);
}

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

}  // namespace infall::selftest
