#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "analysis/density.hpp"
#include "analysis/groups.hpp"
#include "analysis/pictures/projection.hpp"
#include "models/benchmark_sets.hpp"
#include "selftest/check.hpp"

namespace infall::selftest {
namespace {

/// The largest relative error.
double density_error() {
  constexpr int neighbours = 32;
  Particles const particles = models::benchmark_set("plummer", 3000);
  analysis::Densities const found =
      analysis::smoothed_densities(analysis::Matter(particles), {}, {neighbours});
  double error = 0;
  for (std::size_t row = 0; row < particles.size(); row += 10) {
    std::vector<double> distances;
    distances.reserve(particles.size());
    for (Vector3 const& other : particles.positions) {
      distances.push_back(distance(other, particles.positions[row]));
    }
    std::ranges::partial_sort(distances, distances.begin() + neighbours);
    double const radius = distances[neighbours - 1];
    double sum = 0;
    for (double const each : std::span(distances).first(neighbours)) {
      double const q = each / radius;
      sum += q < 0.5 ? 1 - 6 * q * q * (1 - q) : 2 * std::pow(1 - q, 3);
    }
    double const exact = particles.masses[row] * sum * 8 / (std::numbers::pi * std::pow(radius, 3));
    error = worse(error, std::abs(found.values[row] / exact - 1));
  }
  return error;
}

/// The share of the particles whose group has another size than a search of all pairs finds.
double groups_error() {
  constexpr double linking_length = 0.05;
  Particles const particles = models::benchmark_set("uniform", 3000);
  std::size_t const count = particles.size();
  std::vector<std::size_t> labels(count);
  std::iota(labels.begin(), labels.end(), 0);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (distance(particles.positions[a], particles.positions[b]) > linking_length) continue;
      std::ranges::replace(labels, std::size_t{labels[a]}, std::size_t{labels[b]});
    }
  }

  analysis::Catalogue const found = analysis::find_groups(
      analysis::Matter(particles),
      {.linking_length = linking_length, .least_members = 2, .threshold_density = 10});
  double wrong = 0;
  for (std::size_t row = 0; row < count; ++row) {
    int const group = found.membership[row];
    std::uint64_t const members = group < 0 ? 1 : found.groups.at(group).members;
    wrong += std::cmp_equal(members, std::ranges::count(labels, labels[row])) ? 0 : 1;
  }
  return wrong / static_cast<double>(count);
}

/// Of the mass in a picture that holds it all, and of its centre.
double projection_error() {
  Particles const particles = models::benchmark_set("uniform", 3000);
  constexpr int side = 128;
  analysis::Frame const frame{.pixels = {side, side}, .centre = {0.3, 0}, .width = 4};
  std::vector<double> const pixels = analysis::project(particles, {}, frame, 16, {});
  double mass = 0;
  double moment = 0;
  for (std::size_t k = 0; k < pixels.size(); ++k) {
    double const own = pixels[k] * frame.pixel_size() * frame.pixel_size();
    double const column = static_cast<double>(k % side) + 0.5 - 0.5 * side;
    mass += own;
    moment += own * (frame.centre[0] + column * frame.pixel_size());
  }
  for (std::size_t row = 0; row < particles.size(); ++row) {
    mass -= particles.masses[row];
    moment -= particles.masses[row] * particles.positions[row][0];
  }
  return worse(std::abs(mass), std::abs(moment));
}

}  // namespace

Checks analysis_checks() {
  return {{"neighbours and densities", 1e-10, density_error, without_sparse_products()},
          {"friends-of-friends groups", 0, groups_error},
          {"pictures", 1e-5, projection_error}};
}

}  // namespace infall::selftest
