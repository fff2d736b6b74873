#include "analysis/density.hpp"

#include "analysis/clouds.hpp"
#include "analysis/shape.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

/// In the usual form, which ends at twice the smoothing length.
double spline_kernel(double distance, double radius) {
  double const h = radius / 2;
  double const q = distance / h;
  double const shape = q < 1 ? 1 - 1.5 * q * q + 0.75 * q * q * q : 0.25 * std::pow(2 - q, 3);
  return q < 2 ? shape / (std::numbers::pi * h * h * h) : 0;
}

TEST_CASE("The sparse product gives the kernel's sum over all particles") {
  std::string const kind = GENERATE("uniform", "cusp", "clumps");
  PeriodicBox const box = GENERATE(PeriodicBox(), PeriodicBox(uneven_box));
  auto const fixed = GENERATE(std::optional<double>(), std::optional(0.11));
  CAPTURE(kind, box.has_value(), fixed.has_value());
  Particles const particles = cloud(kind, 700);
  analysis::Densities const found =
      analysis::smoothed_densities(analysis::Matter(particles), box, {20, fixed});

  double misses = 0;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    std::vector<double> const distances = distances_from(particles, row, box);
    double const radius = fixed.value_or(sorted(distances)[19]);
    double density = 0;
    for (std::size_t other = 0; other < particles.size(); ++other) {
      density += particles.masses[other] * spline_kernel(distances[other], radius);
    }
    misses += std::abs(found.values[row] / density - 1) + std::abs(found.radii[row] / radius - 1);
  }
  CHECK(misses < 1e-9);
}

TEST_CASE("A periodic lattice has its mean density everywhere, over several blocks") {
  constexpr int side = 42;
  analysis::Densities const found =
      analysis::smoothed_densities(analysis::Matter(lattice(side)), Vector3{1, 1, 1}, {123});
  auto const [least, most] = std::ranges::minmax(found.values);
  CHECK_THAT(least, WithinRel(side * side * side, 0.005));
  CHECK_THAT(most, WithinRel(least, 1e-12));
  // 123 points of a cubic lattice lie within three spacings.
  CHECK_THAT(std::ranges::max(found.radii), WithinRel(3.0 / side, 1e-12));
}

TEST_CASE("A heap's density is infinite, or 0 if it has no mass") {
  Particles heap{std::vector<Vector3>(300'000, {1, 2, 3}), std::vector<double>(300'000, 1)};
  CHECK(std::ranges::min(analysis::smoothed_densities(analysis::Matter(heap), {}, {8}).values) ==
        HUGE_VAL);
  heap.masses.assign(heap.size(), 0);
  CHECK((analysis::smoothed_densities(analysis::Matter(heap), {}, {8}).values == heap.masses));
}

TEST_CASE("The half-mass radius is where the sorted masses pass one half") {
  Particles particles = cloud(GENERATE("uniform", "cusp", "heaps", "outlier"), 999);
  double const scale = GENERATE(1.0, 1e33, 1e-30);
  Vector3 centre{};
  double total = 0;
  for (double& mass : particles.masses) total += mass *= scale;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      centre[axis] += particles.positions[row][axis] * particles.masses[row] / total;
    }
  }
  analysis::Shape const shape = analysis::measure_shape(particles, {}).value();
  CHECK_THAT(shape.centre_of_mass[0], WithinRel(centre[0], 1e-10));

  particles.positions.push_back(shape.centre_of_mass);
  std::vector<double> const distances = distances_from(particles, 999, {});
  auto const mass_within = [&](double radius) {
    double mass = 0;
    for (int row = 0; row < 999; ++row)
      mass += distances[row] <= radius ? particles.masses[row] : 0;
    return mass;
  };
  CHECK(mass_within(shape.half_mass_radius * (1 + 1e-15)) >= total / 2);
  CHECK(mass_within(shape.half_mass_radius * (1 - 1e-15)) < total / 2);
}

}  // namespace
}  // namespace infall::test
