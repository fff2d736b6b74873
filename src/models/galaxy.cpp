#include "models/galaxy.hpp"

#include <algorithm>
#include <cmath>
#include <infall/error.hpp>
#include <numeric>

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

struct HaloShell {
  EnergyShell shell;
  std::uint64_t count;
};

/// From those that stay within 2 scale lengths, each reaches twice as far and has particles of
/// twice the mass. Empty if the halo is to be whole.
std::vector<HaloShell> shells_of(Galaxy const& galaxy, RadialFunction const& depth,
                                 std::uint64_t count) {
  constexpr std::uint64_t fewest_to_divide = 1000;
  if (galaxy.halo.mass == 0 || galaxy.halo_mass_range < 2 || count < fewest_to_divide) return {};
  MassProfile const profile = galaxy.halo.profile();
  IsotropicSphere const sphere(profile, depth, 1);
  std::vector<HaloShell> shells;
  std::vector<double> numbers;
  double inner = 0;
  for (int weight = 1; inner < HUGE_VAL; weight *= 2) {
    bool const is_last =
        2 * weight > galaxy.halo_mass_range || profile.mass_within(2 * weight) > profile.mass() / 2;
    double const outer = is_last ? HUGE_VAL : 2 * weight;
    shells.push_back({EnergyShell(sphere, inner, outer), 0});
    numbers.push_back(shells.back().shell.mass() / weight);
    inner = outer;
  }
  double const all = std::reduce(numbers.begin(), numbers.end());
  std::uint64_t left = count;
  for (std::size_t k = 0; k < shells.size(); ++k) {
    shells[k].count = k + 1 < shells.size()
                          ? std::max<std::uint64_t>(count_for(numbers[k] / all, count), 2)
                          : left;
    left -= shells[k].count;
  }
  return shells;
}

}  // namespace

double Galaxy::mass() const { return 1 + mass_within(spheroids_of(*this), HUGE_VAL); }

double Galaxy::half_mass_radius() const {
  std::vector<MassProfile> all = spheroids_of(*this);
  all.push_back(Disc::spherical_average(disc.height));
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
  MassProfile const rounded_disc = softened(Disc::spherical_average(galaxy.disc.height), softening);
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
    // A round bulge would gain energy as the disc flattened it. A halo is too hot to mind.
    Flattening const flattening = type == 3 ? Disc::flattening(galaxy.disc) : Flattening();
    add(IsotropicSphere(profile, depth, 1, flattening), own, profile.mass(), type);
  };
  std::uint64_t const in_bulge = galaxy.bulge.mass > 0 ? count_for(galaxy.shares[2], count) : 0;
  std::uint64_t const in_disc =
      galaxy.halo.mass > 0 ? count_for(galaxy.shares[1], count) : count - in_bulge;
  std::uint64_t const in_halo = count - in_disc - in_bulge;
  std::vector<HaloShell> const shells = shells_of(galaxy, depth, in_halo);
  for (auto const& [shell, own] : shells) add(shell, own, shell.mass(), 1);
  if (shells.empty()) add_spheroid(galaxy.halo, in_halo, 1);
  add(Disc(galaxy.disc, [&](double radius) { return mass_within(pulling, radius); }), in_disc, 1,
      2);
  add_spheroid(galaxy.bulge, in_bulge, 3);
  return components;
}

}  // namespace infall::models
