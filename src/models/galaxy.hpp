#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/component.hpp"
#include "models/disc.hpp"
#include "models/spheroid.hpp"

namespace infall::models {

/// A disc with a bulge and a halo, either of which may have no mass. G and the disc's mass and
/// scale length are 1. The defaults are those of the plain merger, whose light, compact halo lets
/// the tidal tails climb far out.
struct Galaxy {
  Spheroid halo{.mass = 5.7, .scale = 8, .cutoff = 14};
  Disc::Parameters disc{.height = 0.2, .toomre_q = 1.5, .dispersion_scale = 0, .softening = 0.1};
  Spheroid bulge{.mass = 0.3, .scale = 0.5, .cutoff = 4};
  /// Of the particles, for the halo, the disc and the bulge.
  std::array<double, 3> shares{0.4, 0.5, 0.1};
  /// The most by which the halo's outer particles are heavier than its inner ones. Light ones at
  /// the centre heat the bulge and the disc far less.
  double halo_mass_range = 1;

  [[nodiscard]] double mass() const;
  [[nodiscard]] double half_mass_radius() const;
};

/// The halo (type 1), the disc (type 2) and the bulge (type 3), as far as it has them, each in
/// equilibrium in the softened gravity of all. Throws InputError if one would get no particle.
std::vector<Component> galaxy_components(Galaxy const& galaxy, std::uint64_t count);

}  // namespace infall::models
