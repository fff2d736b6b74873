#include "analysis/cluster/binaries.hpp"

#include <algorithm>
#include <numbers>
#include <optional>

#include "ensemble/algebra.hpp"

namespace infall::analysis {
namespace {

using namespace ensemble;  // NOLINT(google-build-using-namespace): for its vector operators.

BodyState state_of(Particles const& stars, std::size_t row) {
  return {stars.masses[row], stars.positions[row], stars.velocities[row]};
}

/// `room` is the distance to the nearest other star.
std::optional<Binary> as_binary(Particles const& stars, std::size_t first, std::size_t second,
                                double room, double gravitational_constant) {
  if (stars.masses[second] > stars.masses[first]) std::swap(first, second);
  std::array const pair{state_of(stars, first), state_of(stars, second)};
  BodyState const relative = about(pair[1], pair[0]);
  double const mu = gravitational_constant * (pair[0].mass + pair[1].mass);
  double const axis =
      1 / (2 / magnitude(relative.position) - inner(relative.velocity, relative.velocity) / mu);
  if (!(axis > 0 && axis < room)) return std::nullopt;
  Vector3 const spin = outer(relative.position, relative.velocity);
  double const e = std::sqrt(std::max(1 - inner(spin, spin) / (mu * axis), 0.0));
  double const softening =
      stars.softenings.empty() ? 0 : std::max(stars.softenings[first], stars.softenings[second]);
  if (axis * (1 + e) >= room || axis * (1 - e) < softening) return std::nullopt;
  return Binary{.ids = {stars.id(first), stars.id(second)},
                .masses = {pair[0].mass, pair[1].mass},
                .relative = relative,
                .centre = barycentre(pair),
                .mu = mu,
                .binding_energy = gravitational_constant * pair[0].mass / axis * pair[1].mass / 2};
}

/// kT, about the centre of mass and without the motion inside the binaries.
double thermal_energy(Particles const& stars, std::vector<bool> const& is_paired,
                      std::span<Binary const> binaries) {
  double mass = 0;
  Vector3 momentum{};
  for (std::size_t row = 0; row < stars.size(); ++row) {
    mass += stars.masses[row];
    momentum = momentum + stars.masses[row] * stars.velocities[row];
  }
  Vector3 const drift = 1 / mass * momentum;
  double twice_kinetic = 0;
  double count = 0;
  auto const include = [&](BodyState const& body) {
    twice_kinetic += body.mass * inner(body.velocity - drift, body.velocity - drift);
    count += body.mass > 0 ? 1 : 0;
  };
  for (std::size_t row = 0; row < stars.size(); ++row) {
    if (!is_paired[row]) include(state_of(stars, row));
  }
  for (Binary const& binary : binaries) include(binary.centre);
  return twice_kinetic / (3 * count);
}

}  // namespace

std::vector<Binary> find_binaries(Particles const& stars, std::span<Surroundings const> around,
                                  double gravitational_constant) {
  std::vector<Binary> binaries;
  std::vector<bool> is_paired(stars.size());
  for (std::int64_t row = 0; row < std::ssize(around); ++row) {
    std::int64_t const other = around[row].nearest;
    if (other < row || around[other].nearest != row) continue;
    double const room = std::min(around[row].second_distance, around[other].second_distance);
    if (auto const binary = as_binary(stars, row, other, room, gravitational_constant)) {
      binaries.push_back(*binary);
      is_paired[row] = is_paired[other] = true;
    }
  }
  if (binaries.empty()) return binaries;
  double const thermal = thermal_energy(stars, is_paired, binaries);
  for (Binary& binary : binaries) {
    if (binary.binding_energy > 0) binary.hardness = binary.binding_energy / thermal;
  }
  return binaries;
}

std::array<double, binary_columns.size()> columns_of(Binary const& binary,
                                                     Vector3 const& cluster_centre) {
  auto const [a, e, i, node, peri, mean_anomaly] = elements_of(binary.relative, binary.mu);
  auto const [m1, m2] = binary.masses;
  auto const [x, y, z] = binary.centre.position;
  auto const [vx, vy, vz] = binary.centre.velocity;
  double const period = 2 * std::numbers::pi * a * std::sqrt(a / binary.mu);
  double const radius = magnitude(binary.centre.position - cluster_centre);
  // clang-format off
  return {m1, m2, a, e, i, node, peri, mean_anomaly, period, binary.binding_energy,
          binary.hardness, radius, x, y, z, vx, vy, vz};
  // clang-format on
}

}  // namespace infall::analysis
