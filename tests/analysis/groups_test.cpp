#include "analysis/groups.hpp"

#include <numeric>

#include "analysis/clouds.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

constexpr double sphere_volume = 4 * std::numbers::pi / 3;

/// Each row's group by a flood fill over all pairs, numbered as the catalogue promises.
std::vector<int> flooded(Particles const& particles, analysis::GroupOptions const& options) {
  std::vector<std::vector<std::size_t>> groups;
  std::vector<bool> is_taken(particles.size());
  for (std::size_t seed = 0; seed < particles.size(); ++seed) {
    if (is_taken[seed]) continue;
    is_taken[seed] = true;
    std::vector<std::size_t> members{seed};
    for (std::size_t next = 0; next < members.size(); ++next) {
      std::vector<double> const distances = distances_from(particles, members[next], options.box);
      for (std::size_t row = 0; row < particles.size(); ++row) {
        if (is_taken[row] || distances[row] > options.linking_length) continue;
        is_taken[row] = true;
        members.push_back(row);
      }
    }
    if (members.size() >= options.least_members) groups.push_back(members);
  }
  std::ranges::sort(groups, {},
                    [](auto const& group) { return std::pair(-std::ssize(group), group[0]); });
  std::vector<int> membership(particles.size(), -1);
  for (int number = 0; number < std::ssize(groups); ++number) {
    for (std::size_t const row : groups[number]) membership[row] = number;
  }
  return membership;
}

TEST_CASE("Friends of friends are those of a flood fill") {
  std::string const kind = GENERATE("uniform", "cusp", "heaps", "line", "clumps", "outlier");
  analysis::GroupOptions const options{.linking_length = GENERATE(1e-7, 0.0021, 0.017, 0.081, 0.43),
                                       .least_members = 2,
                                       .threshold_density = 200,
                                       .box = GENERATE(PeriodicBox(), PeriodicBox(uneven_box))};
  CAPTURE(kind, options.linking_length, options.box.has_value());
  Particles const particles = cloud(kind, 800);
  CHECK((analysis::find_groups(analysis::Matter(particles), options).membership ==
         flooded(particles, options)));
}

TEST_CASE("A sphere ends where the mean density first falls to the threshold") {
  Particles const particles = cloud("clumps", 4000);
  analysis::GroupOptions const options{.linking_length = 0.012,
                                       .least_members = 40,
                                       .threshold_density = GENERATE(30.0, 200.0),
                                       .box = GENERATE(PeriodicBox(), PeriodicBox(uneven_box))};
  analysis::Catalogue const catalogue = analysis::find_groups(analysis::Matter(particles), options);
  REQUIRE(catalogue.groups.size() > 5);
  for (analysis::Group const& group : catalogue.groups) {
    std::vector<double> const distances = distances_from(particles, group.densest, options.box);
    std::vector<std::size_t> order(particles.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t row) { return distances[row]; });
    double const mass_per_cube = sphere_volume * options.threshold_density;
    double mass = 0;
    for (int k = 0; k < 16 || mass >= mass_per_cube * std::pow(distances[order[k]], 3); ++k) {
      mass += particles.masses[order[k]];
    }
    CHECK_THAT(group.sphere_mass, WithinRel(mass, 1e-12));
    CHECK_THAT(group.sphere_radius, WithinRel(std::cbrt(mass / mass_per_cube), 1e-12));
  }
}

TEST_CASE("An isothermal sphere on the corner of a box has its closed forms") {
  // M(r) = 10 r out to r = 0.1, in pairs on opposite sides, so that the centre of mass is exact.
  constexpr int pairs = 10'000;
  Particles const directions = cloud("cusp", pairs);
  Particles sphere;
  for (int k = 0; k < pairs; ++k) {
    auto const [x, y, z] = directions.positions[k];
    double const stretch = 0.1 * (k + 0.5) / pairs / std::hypot(x, y, z);
    for (double const side : {stretch, -stretch}) {
      auto const wrapped = [&](double along) { return side * along - std::floor(side * along); };
      sphere.positions.push_back({wrapped(x), wrapped(y), wrapped(z)});
      sphere.velocities.push_back({3 + side * x, 0, -1});
      sphere.masses.push_back(0.5 / pairs);
    }
  }
  analysis::GroupOptions options{0.02, 16, 1000, Vector3{1, 1, 1}};
  analysis::Catalogue const catalogue = analysis::find_groups(analysis::Matter(sphere), options);
  REQUIRE(catalogue.groups.size() == 1);
  analysis::Group const& group = catalogue.groups[0];
  CHECK(group.members == 2 * pairs);
  CHECK_THAT(group.mass, WithinRel(1, 1e-12));
  for (double const along : group.centre_of_mass) CHECK(std::abs(std::remainder(along, 1)) < 1e-12);
  CHECK_THAT(group.velocity[0], WithinRel(3, 1e-12));
  double const radius = std::sqrt(10 / (sphere_volume * 1000));
  CHECK_THAT(group.sphere_radius, WithinRel(radius, 1e-3));
  CHECK_THAT(group.sphere_mass, WithinRel(10 * radius, 1e-3));

  options.threshold_density = 1.5;
  CHECK(std::isnan(analysis::find_groups(analysis::Matter(sphere), options).groups[0].sphere_mass));
}

TEST_CASE("Crowds with 10^10 pairs of friends make one group") {
  std::string const kind = GENERATE("cusp", "heaps", "line");
  double const linking_length = GENERATE(0.4, 1e300);
  CAPTURE(kind, linking_length);
  analysis::Catalogue const catalogue = analysis::find_groups(
      analysis::Matter(cloud(kind, 200'000)), {.linking_length = linking_length});
  REQUIRE(catalogue.groups.size() == 1);
  CHECK(catalogue.groups[0].members == 200'000);
}

TEST_CASE("A crowd just out of reach of a shell stays apart from it") {
  Particles particles = cloud("cusp", 200'000);
  for (std::size_t row = 0; row < particles.size(); ++row) {
    auto const [x, y, z] = particles.positions[row];
    double const stretch = (row % 2 == 0 ? 1e-7 : 1.00001) / std::hypot(x, y, z);
    particles.positions[row] = {stretch * x, stretch * y, stretch * z};
  }
  analysis::Catalogue const catalogue =
      analysis::find_groups(analysis::Matter(particles), {.linking_length = 1});
  REQUIRE(catalogue.groups.size() == 2);
  CHECK(catalogue.groups[1].members == 100'000);
}

TEST_CASE("Of many groups within one large sphere, only the first get its mass") {
  analysis::Catalogue const catalogue =
      analysis::find_groups(analysis::Matter(lattice(30)),
                            {.linking_length = 1e-3, .least_members = 1, .threshold_density = 10});
  REQUIRE(catalogue.groups.size() == 27'000);
  CHECK(catalogue.groups[63].sphere_mass == 27'000);
  CHECK(std::isnan(catalogue.groups[100].sphere_mass));
}

}  // namespace
}  // namespace infall::test
