#include "models/galaxy.hpp"

#include <cmath>
#include <infall/error.hpp>

namespace infall::models {
namespace {

std::vector<MassProfile> spheroids_of(Galaxy const& galaxy) {
  std::vector<MassProfile> profiles;
  for (Spheroid const& part : {galaxy.halo, galaxy.bulge}) {
    if (part.mass > 0) profiles.push_back(part.profile());
  }
  return profiles;
}

double mass_within(std::vector<MassProfile> const& profiles, double radius) {
  double sum = 0;
  for (MassProfile const& profile : profiles) sum += profile.mass_within(radius);
  return sum;
}

std::uint64_t count_for(double share, std::uint64_t count) {
  return static_cast<std::uint64_t>(share * static_cast<double>(count) + 1e-6);
}

}  // namespace

double Galaxy::mass() const { return 1 + mass_within(spheroids_of(*this), HUGE_VAL); }

double Galaxy::half_mass_radius() const {
  std::vector<MassProfile> all = spheroids_of(*this);
  all.push_back(Disc::spherical_average());
  double const half = mass_within(all, HUGE_VAL) / 2;
  double radius = 0;
  for (double step = 0x1p17; step > 1e-9; step /= 2) {
    if (mass_within(all, radius + step) < half) radius += step;
  }
  return radius;
}

std::vector<Component> galaxy_components(Galaxy const& galaxy, std::uint64_t count) {
  double const softening = galaxy.disc.softening;
  std::vector<MassProfile> pulling = spheroids_of(galaxy);
  for (MassProfile& profile : pulling) profile = softened(profile, softening);
  // The disc's thickness spreads its mass as a kernel of about that length would.
  MassProfile const rounded_disc =
      softened(Disc::spherical_average(), std::hypot(softening, galaxy.disc.height / 2));
  auto const depth = [&](double radius) {
    double sum = rounded_disc.depth(radius);
    for (MassProfile const& profile : pulling) sum += profile.depth(radius);
    return sum;
  };

  std::vector<Component> components;
  auto const add = [&](auto const& part, std::uint64_t own, double mass, std::uint8_t type) {
    if (own == 0)
      throw InputError("a part of a galaxy gets no particle; give a larger -n or share");
    components.push_back(
        {own, mass, [part](RandomStream& random) { return part.sample(random); }, type, softening});
  };
  auto const add_spheroid = [&](Spheroid const& part, std::uint64_t own, std::uint8_t type) {
    if (part.mass == 0) return;
    MassProfile const profile = part.profile();
    add(IsotropicSphere(profile, depth, 1), own, profile.mass(), type);
  };
  std::uint64_t const in_bulge = galaxy.bulge.mass > 0 ? count_for(galaxy.shares[2], count) : 0;
  std::uint64_t const in_disc =
      galaxy.halo.mass > 0 ? count_for(galaxy.shares[1], count) : count - in_bulge;
  add_spheroid(galaxy.halo, count - in_disc - in_bulge, 1);
  add(Disc(galaxy.disc, [&](double radius) { return mass_within(pulling, radius); }), in_disc, 1,
      2);
  add_spheroid(galaxy.bulge, in_bulge, 3);
  return components;
}

}  // namespace infall::models
