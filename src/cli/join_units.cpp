#include "cli/join_units.hpp"

#include <cmath>

#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "setup/units.hpp"

namespace infall::cli {
namespace {

struct Body {
  double mass;
  Vector3 position, velocity;
};

double distance(Vector3 const& a, Vector3 const& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// The G that makes 2K = |W|, from the pairs of a sample. Not a number if there is none.
double virial_constant(Particles const& share, Communicator const& ranks) {
  constexpr std::uint64_t sample_size = 1000;
  Place const place = place_of(share.size(), ranks);
  std::uint64_t const stride = place.total / sample_size + 1;
  std::vector<Body> sample;
  double mass = 0;
  for (std::size_t row = 0; row < share.size(); ++row) {
    mass += share.masses[row];
    if ((place.first + row) % stride != 0) continue;
    sample.push_back({share.masses[row], share.positions[row], share.velocities[row]});
  }
  sample = ranks.concatenate(sample);

  // Over all pairs, the first sum is 2K times the total mass, and the second |W| / G.
  double motion = 0;
  double binding = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      double const weight = sample[i].mass * sample[j].mass;
      double const separation = distance(sample[i].position, sample[j].position);
      motion += weight * std::pow(distance(sample[i].velocity, sample[j].velocity), 2);
      if (separation > 0) binding += weight / separation;
    }
  }
  return motion / binding / ranks.sum(mass);
}

/// The name of the units whose G is within a factor `tolerance` of `g`, or nothing.
std::string_view units_near(double g, double tolerance) {
  for (setup::NamedUnits const& units : setup::all_named_units()) {
    double const ratio = units.gravitational_constant / g;
    if (ratio < tolerance && ratio > 1 / tolerance) return units.name;
  }
  return "";
}

}  // namespace

void check_both_state_units(Snapshot const& input, Snapshot const& other,
                            Communicator const& ranks) {
  bool const input_states = input.gravitational_constant.has_value();
  if (input_states == other.gravitational_constant.has_value()) return;
  double const stated = (input_states ? input : other).gravitational_constant.value_or(1);
  Snapshot const& silent = input_states ? other : input;
  std::string const start =
      fmt::format("{} has G = {:.7g}, but {} states no units", input_states ? "the input" : "it",
                  stated, input_states ? "this file" : "the input");
  double const needed = virial_constant(silent.particles, ranks);
  constexpr double virial_tolerance = 3;
  bool const agrees = std::abs(std::log(needed / stated)) < std::log(virial_tolerance);
  std::string_view const fitting = units_near(needed, virial_tolerance);
  if (!agrees && !fitting.empty() && !silent.cosmological) {
    io::refuse(
        "{}, and its motions fit --units {}; bring both into the same units first, or give -G {} "
        "if they are",
        start, fitting, stated);
  }
  std::string_view const same = units_near(stated, 1.001);
  io::refuse("{}; if both are in the same units, say so with {}-G {}", start,
             same.empty() ? "" : fmt::format("--units {} or ", same), stated);
}

}  // namespace infall::cli
