#pragma once

#include "dynamics/support.hpp"
#include "models/binaries.hpp"
#include "models/model.hpp"

namespace infall::test {

/// A Plummer sphere with 30% of its stars in binaries, from very hard to soft.
inline Particles cluster_with_binaries(std::uint64_t count) {
  Particles stars = models::generate({"plummer", count});
  auto const n = static_cast<double>(count);
  models::PrimordialBinaries(0.3, count, 2e-3 / n, 2 / n).pair_up(stars, 1);
  return stars;
}

/// By a plain sum, for G = 1.
inline double energy_of(Particles const& stars) {
  double energy = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    energy += 0.5 * stars.masses[i] * std::pow(distance(stars.velocities[i], {}), 2);
    for (std::size_t j = 0; j < i; ++j) {
      energy -=
          stars.masses[i] * stars.masses[j] / distance(stars.positions[i], stars.positions[j]);
    }
  }
  return energy;
}

struct Orbit {
  double a;
  double e;
};

inline Orbit orbit_of(Particles const& stars, std::size_t i, std::size_t j) {
  double const mass = stars.masses[i] + stars.masses[j];
  double const r = distance(stars.positions[i], stars.positions[j]);
  double const v = distance(stars.velocities[i], stars.velocities[j]);
  double radial = 0;
  for (int axis = 0; axis < 3; ++axis) {
    radial += (stars.positions[i][axis] - stars.positions[j][axis]) *
              (stars.velocities[i][axis] - stars.velocities[j][axis]);
  }
  double const a = 1 / (2 / r - v * v / mass);
  return {a, std::sqrt(std::pow(1 - r / a, 2) + radial * radial / (mass * a))};
}

/// A mass of 1 in all, at the pericentre of an orbit with a = 1.
inline Particles binary_at_pericentre(double share, double e) {
  double const x = 1 - e;
  double const v = std::sqrt((1 + e) / (1 - e));
  return {{{-share * x, 0, 0}, {(1 - share) * x, 0, 0}},
          {1 - share, share},
          {{0, -share * v, 0}, {0, (1 - share) * v, 0}}};
}

inline void append(Particles& stars, double mass, Vector3 const& x, Vector3 const& v) {
  stars.masses.push_back(mass);
  stars.positions.push_back(x);
  stars.velocities.push_back(v);
}

}  // namespace infall::test
