#include "models/merger.hpp"

#include <algorithm>
#include <cmath>
#include <infall/error.hpp>
#include <numbers>
#include <string>

namespace infall::models {
namespace {

constexpr std::uint64_t min_count = 20;

/// Of the first galaxy, about the second.
PhaseSpacePoint relative_orbit(Encounter const& orbit, double total_mass) {
  double const e = orbit.eccentricity;
  double const latus = orbit.pericentre * (1 + e);
  double const cosine = e > 0 ? std::clamp((latus / orbit.separation - 1) / e, -1.0, 1.0) : 1;
  double const sine = -std::sqrt(1 - cosine * cosine);
  double const speed = std::sqrt(total_mass / latus);
  return {{orbit.separation * cosine, orbit.separation * sine, 0},
          {-speed * sine, speed * (e + cosine), 0}};
}

/// Scales a galaxy's part, tilts it about the x axis and puts it at `share` of the orbit.
Component placed(Component part, double mass, double degrees, PhaseSpacePoint const& orbit,
                 double share) {
  // At one density, lengths and speeds both go as this.
  double const size = std::cbrt(mass);
  double const cosine = size * std::cos(degrees * std::numbers::pi / 180);
  double const sine = size * std::sin(degrees * std::numbers::pi / 180);
  auto const moved = [=](Vector3 const& v, Vector3 const& offset) {
    return Vector3{size * v[0] + share * offset[0], cosine * v[1] - sine * v[2] + share * offset[1],
                   sine * v[1] + cosine * v[2]};
  };
  part.mass *= mass;
  part.sample = [=, sample = part.sample](RandomStream& random) {
    PhaseSpacePoint const local = sample(random);
    return PhaseSpacePoint{moved(local.position, orbit.position),
                           moved(local.velocity, orbit.velocity)};
  };
  return part;
}

}  // namespace

std::vector<Component> merger_components(Galaxy const& galaxy, Encounter const& encounter,
                                         std::uint64_t count) {
  if (count < min_count) {
    throw InputError("the merger needs -n of at least " + std::to_string(min_count));
  }
  double const ratio = encounter.mass_ratio;
  std::vector<Component> first = galaxy_components(galaxy, count);
  // The two have one softening, which is longer beside the smaller.
  Galaxy smaller = galaxy;
  smaller.disc.softening /= std::cbrt(ratio);
  std::vector<Component> second = ratio == 1 ? first : galaxy_components(smaller, count);

  PhaseSpacePoint const orbit = relative_orbit(encounter, galaxy.mass() * (1 + ratio));
  std::vector<Component> components;
  for (std::size_t k = 0; k < first.size(); ++k) {
    second[k].count = first[k].count;
    first[k].count = static_cast<std::uint64_t>(static_cast<double>(first[k].count) / (1 + ratio));
    second[k].count -= first[k].count;
    second[k].softening = first[k].softening;
    if (first[k].count == 0 || second[k].count == 0) {
      throw InputError("a part of a galaxy gets no particle; give a larger -n or share");
    }
    components.push_back(placed(first[k], 1, encounter.tilts[0], orbit, ratio / (1 + ratio)));
  }
  for (Component const& part : second) {
    components.push_back(placed(part, ratio, encounter.tilts[1], orbit, -1 / (1 + ratio)));
  }
  // By type, with the first galaxy's part before the second's.
  std::vector<Component> ordered;
  for (Component& part : components) {
    ordered.insert(std::ranges::upper_bound(ordered, part.type, {}, &Component::type),
                   std::move(part));
  }
  return ordered;
}

}  // namespace infall::models
