#include "models/merger.hpp"

#include <array>
#include <cmath>
#include <infall/error.hpp>
#include <numbers>
#include <string>

#include "models/disc.hpp"
#include "models/sphere.hpp"

namespace infall::models {
namespace {

constexpr double softening = 0.1;
constexpr Disc::Parameters disc_parameters{.height = 0.2, .toomre_q = 1.5, .softening = softening};
constexpr double disc_mass = 1;
constexpr double bulge_mass = 0.3;
// A light, compact halo lets the tidal tails climb far out.
constexpr double halo_mass = 5.7;
constexpr double galaxy_mass = disc_mass + bulge_mass + halo_mass;

constexpr double start_separation = 30;
constexpr double pericentre = 5;
/// Both discs turn with the orbit, which makes for long tails.
constexpr std::array<double, 2> tilt_degrees{10, 40};

constexpr std::uint64_t min_count = 20;

/// Hernquist's profile, faded out beyond `cutoff`.
MassProfile tapered_hernquist(double mass, double scale, double cutoff) {
  return {[=](double radius) {
            return std::exp(-std::pow(radius / cutoff, 2)) / (radius * std::pow(radius + scale, 3));
          },
          mass};
}

/// Half the separation and relative velocity of two point masses that will pass along the y axis.
PhaseSpacePoint half_orbit() {
  double const cosine = 2 * pericentre / start_separation - 1;
  double const sine = -std::sqrt(1 - cosine * cosine);
  double const speed = std::sqrt(galaxy_mass / pericentre);
  return {{start_separation * cosine / 2, start_separation * sine / 2, 0},
          {-speed * sine / 2, speed * (1 + cosine) / 2, 0}};
}

/// Tilts a galaxy about the x axis and puts it on its orbit.
PhaseSpacePoint placed(PhaseSpacePoint const& local, std::size_t galaxy) {
  double const tilt = tilt_degrees[galaxy] * std::numbers::pi / 180;
  double const side = galaxy == 0 ? 1 : -1;
  auto const moved = [&](Vector3 const& v, Vector3 const& offset) {
    return Vector3{v[0] + side * offset[0],
                   v[1] * std::cos(tilt) - v[2] * std::sin(tilt) + side * offset[1],
                   v[1] * std::sin(tilt) + v[2] * std::cos(tilt)};
  };
  PhaseSpacePoint const orbit = half_orbit();
  return {moved(local.position, orbit.position), moved(local.velocity, orbit.velocity)};
}

}  // namespace

std::vector<Component> merger_components(std::uint64_t count) {
  if (count < min_count) {
    throw InputError("the merger needs -n of at least " + std::to_string(min_count));
  }
  MassProfile const halo = tapered_hernquist(halo_mass, 8, 14);
  MassProfile const bulge = tapered_hernquist(bulge_mass, 0.5, 4);
  MassProfile const rounded_disc = Disc::spherical_average();
  auto const depth = [&](double radius) {
    return halo.depth(radius) + bulge.depth(radius) + rounded_disc.depth(radius);
  };
  auto const spheroid_mass = [&](double radius) {
    return halo.mass_within(radius) + bulge.mass_within(radius);
  };

  std::vector<Component> components;
  auto const add_to_both = [&](auto const& part, std::uint64_t both, double mass,
                               std::uint8_t type) {
    for (std::size_t galaxy = 0; galaxy < 2; ++galaxy) {
      components.push_back(
          {.count = (both + galaxy) / 2,
           .mass = mass,
           .sample = [=](RandomStream& random) { return placed(part.sample(random), galaxy); },
           .type = type,
           .softening = softening});
    }
  };
  std::uint64_t const in_discs = count / 2;
  std::uint64_t const in_bulges = count / 10;
  add_to_both(IsotropicSphere(halo, depth, 1), count - in_discs - in_bulges, halo_mass, 1);
  add_to_both(Disc(disc_parameters, spheroid_mass), in_discs, disc_mass, 2);
  add_to_both(IsotropicSphere(bulge, depth, 1), in_bulges, bulge_mass, 3);
  return components;
}

}  // namespace infall::models
