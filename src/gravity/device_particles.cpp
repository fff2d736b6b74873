#include "gravity/device_particles.hpp"

#include <cmath>
#include <string>

namespace infall {
namespace {

/// Leaves room for indices to run a little past the end.
constexpr std::size_t most_particles = 2'000'000'000;

int checked_count(std::size_t count) {
  if (count <= most_particles) return static_cast<int>(count);
  throw InputError(std::to_string(count) + " particles are more than the " +
                   std::to_string(most_particles) + " that one process can take");
}

bool fits_float(double value) {
  return value == 0 ||
         (std::abs(value) > 1e-37 && std::abs(value) < 1e38 && static_cast<float>(value) == value);
}

}  // namespace

double softening_in_force(Particles const& particles, SolverOptions const& options,
                          std::size_t row) {
  auto const of_type = options.type_softening.find(particles.type(row));
  if (of_type != options.type_softening.end()) return of_type->second;
  return options.softening.value_or(particles.softenings.empty() ? 0 : particles.softenings[row]);
}

void DeviceParticles::upload(Exec const& exec, Particles const& particles,
                             SolverOptions const& options, bool will_move) {
  validate(particles);
  bodies_ = {};
  Bodies bodies;
  bodies.count = checked_count(particles.size());
  auto const quad = [&](std::size_t row) {
    auto const [x, y, z] = particles.positions[row];
    return Quad<double>{x, y, z, particles.masses[row]};
  };
  auto const softening = [&](std::size_t row) {
    return softening_in_force(particles, options, row);
  };

  bool is_narrow = !will_move;
  bodies.least_softening = bodies.count > 0 ? softening(0) : 0;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    auto const [x, y, z, mass] = quad(row);
    is_narrow = is_narrow && fits_float(x) && fits_float(y) && fits_float(z) && fits_float(mass);
    bodies.total_mass += mass;
    bodies.least_softening = std::min(bodies.least_softening, softening(row));
    bodies.most_softening = std::max(bodies.most_softening, softening(row));
  }
  if (!std::isfinite(bodies.total_mass))
    throw InputError("the total mass overflows; use a larger unit of mass");

  if (is_narrow) {
    upload_each(exec, narrow_.reserve(bodies.count), bodies.count,
                [&](std::size_t row) { return as<float>(quad(row)); });
    bodies.position_mass = QuadArray(narrow_.data());
  } else {
    upload_each(exec, wide_.reserve(bodies.count), bodies.count, quad);
    bodies.position_mass = QuadArray(wide_.data());
  }
  if (bodies.least_softening < bodies.most_softening) {
    upload_each(exec, softenings_.reserve(bodies.count), bodies.count, softening);
    bodies.softenings = softenings_.data();
  }
  bodies_ = bodies;
}

void DeviceParticles::upload(Exec const& exec, std::span<Vector3 const> points) {
  int const count = checked_count(points.size());
  upload_each(exec, wide_.reserve(count), count, [&](std::size_t row) {
    auto const [x, y, z] = points[row];
    if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) {
      throw InputError("row " + std::to_string(row + 1) +
                       " of the points is not finite; mend or remove it");
    }
    return Quad<double>{x, y, z, 0};
  });
  bodies_ = {count, QuadArray(wide_.data())};
}

}  // namespace infall
