#include "io/particles/edit.hpp"

#include <cmath>
#include <numbers>

#include "core/wrap.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

/// Exact at right angles, so that turning by one only swaps coordinates.
std::array<double, 2> cosine_and_sine(double degrees) {
  double const angle = std::remainder(degrees, 360) * std::numbers::pi / 180;
  if (std::fmod(degrees, 90) != 0) return {std::cos(angle), std::sin(angle)};
  return {std::round(std::cos(angle)), std::round(std::sin(angle))};
}

}  // namespace

void make_explicit(Snapshot& snapshot, Communicator const& ranks) {
  Particles& particles = snapshot.particles;
  Place const place = place_of(particles.size(), ranks);
  particles.velocities.resize(particles.size());
  particles.types.resize(particles.size(), 1);
  if (!particles.ids.empty()) return;
  particles.ids.resize(particles.size());
  std::iota(particles.ids.begin(), particles.ids.end(), place.first);
}

void select_types(Snapshot& snapshot, std::span<int const> types) {
  std::array<bool, 256> is_kept{};
  for (int const type : types) is_kept.at(type) = true;
  Particles& particles = snapshot.particles;
  auto const compact = [&](auto& column) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (is_kept[particles.types[row]]) column[kept++] = column[row];
    }
    column.resize(kept);
  };
  compact(particles.positions);
  compact(particles.velocities);
  compact(particles.masses);
  compact(particles.softenings);
  compact(particles.ids);
  compact(particles.types);
  std::erase_if(snapshot.fields, [&](ExtraField const& field) { return !is_kept[field.type]; });
}

Centre centre_of_mass(Particles const& particles, Communicator const& ranks) {
  // The wider type keeps the rounding of a long sum below that of the result.
  long double mass = 0;
  std::array<long double, 6> moments{};
  for (std::size_t row = 0; row < particles.size(); ++row) {
    long double const weight = particles.masses[row];
    mass += weight;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      moments[axis] += weight * particles.positions[row][axis];
      moments[3 + axis] += weight * particles.velocities[row][axis];
    }
  }
  mass = ranks.sum(mass);
  if (mass == 0) refuse("particles without mass have no centre; use --shift and --boost");
  Centre centre{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    centre.position[axis] = static_cast<double>(ranks.sum(moments[axis]) / mass);
    centre.velocity[axis] = static_cast<double>(ranks.sum(moments[3 + axis]) / mass);
  }
  return centre;
}

void rotate(Particles& particles, Vector3 const& degrees) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (degrees[axis] == 0) continue;
    auto const [cosine, sine] = cosine_and_sine(degrees[axis]);
    for (std::vector<Vector3>* vectors : {&particles.positions, &particles.velocities}) {
      for (Vector3& vector : *vectors) {
        double const first = vector[(axis + 1) % 3];
        double const second = vector[(axis + 2) % 3];
        vector[(axis + 1) % 3] = cosine * first - sine * second;
        vector[(axis + 2) % 3] = sine * first + cosine * second;
      }
    }
  }
}

void translate(std::vector<Vector3>& vectors, Vector3 const& offset) {
  for (Vector3& vector : vectors) {
    for (std::size_t axis = 0; axis < 3; ++axis) vector[axis] += offset[axis];
  }
}

void wrap(std::vector<Vector3>& positions, Vector3 const& corner, Vector3 const& sides) {
  for (Vector3& position : positions) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      position[axis] = wrapped(position[axis], corner[axis], corner[axis] + sides[axis]);
    }
  }
}

}  // namespace infall::io
