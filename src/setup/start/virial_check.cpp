// The measure is v^2 / |potential| at a typical particle, which massless planets show as well as a
// galaxy's stars. It is 1 on a circular orbit, about 1/2 in a cluster, and 2 at the escape speed.

#include "setup/start/virial_check.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ranks/communicator.hpp"
#include "core/ranks/place.hpp"
#include "io/particles/edit.hpp"
#include "io/refuse.hpp"
#include "setup/units.hpp"

namespace infall::setup {
namespace {

constexpr std::uint64_t samples = 63;
/// Lighter sources than this share of the mass are lumped together.
constexpr double least_lump = 0x1p-16;

struct Body {
  Vector3 position;
  double speed2;
  double tangential2;  ///< The part of that which is not towards or away from the centre of mass.
};

double distance2(Vector3 const& a, Vector3 const& b) {
  return std::pow(a[0] - b[0], 2) + std::pow(a[1] - b[1], 2) + std::pow(a[2] - b[2], 2);
}

double total_mass(Particles const& share, Communicator const& ranks) {
  return ranks.sum(std::reduce(share.masses.begin(), share.masses.end()));
}

std::vector<Body> sample_of(Particles const& share, Place const& place, Communicator const& ranks) {
  io::Centre const centre = io::centre_of_mass(share, ranks);
  std::uint64_t const count = std::min(samples, place.total);
  std::vector<Body> own;
  for (std::uint64_t k = 0; k < count; ++k) {
    std::uint64_t const row = k * place.total / count - place.first;
    if (row >= share.size()) continue;
    Vector3 const& x = share.positions[row];
    Vector3 const& v = share.velocities[row];
    double outwards = 0;
    for (int axis = 0; axis < 3; ++axis) {
      outwards += (x[axis] - centre.position[axis]) * (v[axis] - centre.velocity[axis]);
    }
    double const speed2 = distance2(v, centre.velocity);
    double const radial2 = outwards != 0 ? outwards / distance2(x, centre.position) * outwards : 0;
    own.push_back({x, speed2, speed2 - radial2});
  }
  return ranks.concatenate(own);
}

/// For G = 1, of the whole speed and of its tangential part. They are 0 if no particle feels
/// another.
std::pair<double, double> typical_ratios(Particles const& share, Communicator const& ranks) {
  Place const place = place_of(share.size(), ranks);
  double const mass = total_mass(share, ranks);
  if (!(mass > 0) || ranks.any(share.velocities.size() < share.size())) return {0, 0};
  std::vector<Body> const bodies = sample_of(share, place, ranks);
  std::vector<double> depths(bodies.size());
  double lump = 0;
  for (std::size_t row = 0; row < share.size(); ++row) {
    lump += share.masses[row];
    if (lump < least_lump * mass) continue;
    for (std::size_t k = 0; k < bodies.size(); ++k) {
      double const distance = std::sqrt(distance2(share.positions[row], bodies[k].position));
      if (distance > 0) depths[k] += lump / distance;
    }
    lump = 0;
  }
  std::vector<double> ratios;
  std::vector<double> tangential;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    double const depth = ranks.sum(depths[k]);
    if (!(depth > 0)) continue;
    ratios.push_back(bodies[k].speed2 / depth);
    tangential.push_back(bodies[k].tangential2 / depth);
  }
  if (ratios.empty()) return {0, 0};
  std::ranges::sort(ratios);
  std::ranges::sort(tangential);
  return {ratios[ratios.size() / 2], tangential[ratios.size() / 2]};
}

/// Those that would bring the ratio near 1.
std::vector<std::string_view> units_that_fit(double ratio) {
  std::vector<std::string_view> names;
  for (NamedUnits const& units : all_named_units()) {
    double const other = ratio / units.gravitational_constant;
    if (other > 0.15 && other < 2.5) names.push_back(units.name);
  }
  return names;
}

}  // namespace

double virial_constant(Particles const& share, Communicator const& ranks) {
  return 2 * typical_ratios(share, ranks).first;
}

void check_unit_gravity(Particles const& share, Communicator const& ranks,
                        std::string_view input_name) {
  std::uint64_t const count = ranks.sum(share.size());
  double const mass = total_mass(share, ranks);
  double const heaviest =
      std::ranges::max(ranks.gather(share.size() > 0 ? std::ranges::max(share.masses) : 0));
  auto const [ratio, tangential] = typical_ratios(share, ranks);
  // A system at rest has a ratio of 0, give or take rounding, whatever G is.
  if (!std::isfinite(ratio) || ratio < 1e-24 || (ratio > 0.005 && ratio < 10)) return;

  std::vector<std::string_view> const units = units_that_fit(ratio);
  bool const has_star = heaviest > 0.9 * mass;
  // A few bodies may fly past each other at any speed, and a pair may be at a far apocentre. A
  // total mass of 1 marks a cold cluster in N-body units.
  bool const may_be_fast = count <= 100 && (units.empty() || tangential < 0.25 * ratio);
  bool const may_be_slow =
      ratio > 1e-8 && (count == 2 || (!has_star && (units.empty() || std::abs(mass - 1) < 1e-3)));
  if (ratio > 1 ? may_be_fast : may_be_slow) return;
  io::refuse(
      "{} states no units, and with G = 1 its particles move at {:.2g} times the circular speed; "
      "give {}, or -G 1 if that is meant",
      input_name, std::sqrt(ratio),
      units.empty() ? "--units or -G"
                    : fmt::format("--units {}, which would fit", fmt::join(units, " or ")));
}

}  // namespace infall::setup
