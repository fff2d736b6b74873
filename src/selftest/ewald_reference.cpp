#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

using std::numbers::pi;

template <class Action>
void for_each_offset(std::array<int, 3> const& reach, Action const& action) {
  for (int x = -reach[0]; x <= reach[0]; ++x) {
    for (int y = -reach[1]; y <= reach[1]; ++y) {
      for (int z = -reach[2]; z <= reach[2]; ++z) action(std::array{x, y, z});
    }
  }
}

/// Calls `action(k, weight)` for the waves that count.
template <class Action>
void for_each_wave(Vector3 const& sides, double alpha, Action const& action) {
  auto const reach = [&](int axis) { return static_cast<int>(5 * alpha * sides[axis] / pi); };
  for_each_offset({reach(0), reach(1), reach(2)}, [&](std::array<int, 3> const& h) {
    Vector3 const k{2 * pi * h[0] / sides[0], 2 * pi * h[1] / sides[1], 2 * pi * h[2] / sides[2]};
    double const size = norm(k);
    if (h <= std::array{0, 0, 0} || size > 10 * alpha) return;
    action(k, 8 * pi / (sides[0] * sides[1] * sides[2] * size * size) *
                  std::exp(-size * size / (4 * alpha * alpha)));
  });
}

/// Adds the screened pull of a source's 27 nearest images.
void add_images(Force& force, double mass, Vector3 const& offset, Vector3 const& sides,
                double alpha) {
  for_each_offset({1, 1, 1}, [&](std::array<int, 3> const& n) {
    Vector3 const d{offset[0] + n[0] * sides[0], offset[1] + n[1] * sides[1],
                    offset[2] + n[2] * sides[2]};
    double const r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    if (alpha * alpha * r2 > 25) return;
    double const r = std::sqrt(r2);
    // The nearest image's 1 / r is left to the caller.
    double const f = (n == std::array{0, 0, 0} ? -std::erf(alpha * r) : std::erfc(alpha * r)) / r;
    double const g = (f + 2 * alpha / std::sqrt(pi) * std::exp(-alpha * alpha * r2)) / r2;
    force.potential -= mass * f;
    for (int axis = 0; axis < 3; ++axis) force.acceleration[axis] += mass * g * d[axis];
  });
}

}  // namespace

std::vector<Force> ewald_forces(Particles const& particles, SolverOptions const& options,
                                std::vector<std::size_t> const& rows) {
  Vector3 const sides = options.box.value_or(Vector3{});
  double const alpha = 5 / std::ranges::min(sides);
  std::vector<Force> forces;
  for (std::size_t const row : rows) {
    Particles nearest = particles;
    Vector3 const& place = particles.positions[row];
    for (Vector3& position : nearest.positions) {
      for (int axis = 0; axis < 3; ++axis)
        position[axis] = std::remainder(position[axis] - place[axis], sides[axis]);
    }
    Force force = reference_force(nearest, options, {}, softening_of(particles, options, row), row);
    for (std::size_t source = 0; source < particles.size(); ++source) {
      if (source == row) continue;
      // Where it lies beyond the cut, the nearest image's 1 / r must go too.
      Vector3 const& offset = nearest.positions[source];
      double const mass = particles.masses[source];
      if (double const r = norm(offset); alpha * r > 5) {
        force.potential += mass / r;
        for (int axis = 0; axis < 3; ++axis)
          force.acceleration[axis] -= mass * offset[axis] / (r * r * r);
      }
      add_images(force, mass, offset, sides, alpha);
      force.potential += mass * pi / (alpha * alpha * sides[0] * sides[1] * sides[2]);
    }
    forces.push_back(force);
  }

  for_each_wave(sides, alpha, [&](Vector3 const& k, double weight) {
    auto const wave = [&](std::size_t row) {
      auto const [x, y, z] = particles.positions[row];
      return std::polar(1.0, k[0] * x + k[1] * y + k[2] * z);
    };
    std::complex<double> factor;
    for (std::size_t row = 0; row < particles.size(); ++row)
      factor += particles.masses[row] * wave(row);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::complex<double> const others =
          factor * std::conj(wave(rows[i])) - particles.masses[rows[i]];
      forces[i].potential -= weight * others.real();
      for (int axis = 0; axis < 3; ++axis)
        forces[i].acceleration[axis] += weight * others.imag() * k[axis];
    }
  });
  return forces;
}

}  // namespace infall::selftest
