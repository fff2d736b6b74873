#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "models/binaries.hpp"
#include "models/king.hpp"
#include "models/kroupa.hpp"
#include "models/model.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

namespace infall::models {
namespace {

TEST_CASE("King's spheres have his published concentrations") {
  auto const [w0, concentration] = GENERATE(table<double, double>(
      {{3, 0.672}, {5, 1.029}, {6, 1.255}, {7, 1.528}, {9, 2.119}, {12, 2.739}}));
  CAPTURE(w0);
  CHECK_THAT(KingSphere(w0).concentration(), WithinAbs(concentration, 1e-3));
}

TEST_CASE("A shallow King sphere is the polytrope of index 5/2") {
  constexpr double w0 = 0.01;
  constexpr double lane_emden_zero = 5.35528;
  KingSphere const sphere(w0);
  CHECK_THAT(sphere.tidal_radius() / sphere.core_radius(),
             WithinRel(lane_emden_zero * std::sqrt(w0) / 3, 2e-3));
  // The potential energy of a polytrope is -3 / ((5 - n) R).
  CHECK_THAT(sphere.tidal_radius(), WithinRel(2.4, 1e-3));
}

constexpr std::size_t star_count = 200000;

std::vector<double> kroupa_stars(double lightest, double heaviest) {
  Particles stars{.positions = std::vector<Vector3>(star_count),
                  .masses = std::vector<double>(star_count)};
  double const unit = KroupaMasses(lightest, heaviest).assign(stars, 1, star_count);
  CHECK_THAT(std::reduce(stars.masses.begin(), stars.masses.end()), WithinRel(1, 1e-12));
  for (double& mass : stars.masses) mass *= unit;
  return stars.masses;
}

/// The integral of Kroupa's dN/dm from 0 to `mass`, but for a factor.
double stars_lighter_than(double mass) {
  double const dwarfs = std::pow(std::min(mass, 0.08), 0.7) / 0.7;
  double const light = std::pow(0.08, -0.3) - std::pow(std::clamp(mass, 0.08, 0.5), -0.3);
  double const heavy = std::pow(0.5, -1.3) - std::pow(std::max(mass, 0.5), -1.3);
  return dwarfs + 0.08 * light / 0.3 + 0.04 * heavy / 1.3;
}

TEST_CASE("Kroupa's masses follow his broken power law between any limits") {
  auto const [lightest, heaviest] =
      GENERATE(table<double, double>({{0.01, 1000}, {0.08, 100}, {0.1, 0.3}, {1, 20}}));
  std::vector<double> masses = kroupa_stars(lightest, heaviest);
  std::ranges::sort(masses);
  CHECK(masses.front() >= lightest);
  CHECK(masses.back() <= heaviest);
  double const below = stars_lighter_than(lightest);
  double const between = stars_lighter_than(heaviest) - below;
  double distance = 0;
  for (std::size_t rank = 0; rank < star_count; rank += 10) {
    double const expected = (stars_lighter_than(masses[rank]) - below) / between;
    distance = std::max(distance, std::abs(expected - static_cast<double>(rank) / star_count));
  }
  // Kolmogorov and Smirnov's test, at the level of 0.1%.
  CHECK(distance * std::sqrt(star_count) < 1.95);
}

TEST_CASE("A star's mass says nothing of its radius") {
  Particles stars = generate({"king", star_count / 10});
  KroupaMasses(0.08, 1).assign(stars, 1, stars.size());
  double const half_mass_radius = KingSphere(Recipe{}.w0).half_mass_radius();
  double inner = 0;
  for (std::size_t row = 0; row < stars.size(); ++row) {
    auto const [x, y, z] = stars.positions[row];
    if (std::hypot(x, y, z) < half_mass_radius) inner += stars.masses[row];
  }
  CHECK_THAT(inner, WithinAbs(0.5, 0.02));
}

TEST_CASE("Binaries have log-uniform axes, thermal eccentricities and random planes and phases") {
  constexpr std::size_t pairs = 5000;
  Particles single = generate({"plummer", 4 * pairs});
  KroupaMasses(0.08, 100).assign(single, 1, single.size());
  Particles stars = single;
  PrimordialBinaries const binaries(0.5, stars.size(), 1e-6, 1e-4);
  REQUIRE(binaries.count() == pairs);
  binaries.pair_up(stars, 1);
  CHECK(std::equal(stars.positions.begin() + 2 * pairs, stars.positions.end(),
                   single.positions.begin() + 2 * pairs));

  // Each of these is uniform from 0 to 1.
  std::array<std::vector<double>, 4> samples;
  double off_centre = 0;
  for (std::size_t row = 0; row < 2 * pairs; row += 2) {
    double const mass = stars.masses[row] + stars.masses[row + 1];
    auto const apart = [&](std::vector<Vector3> const& now, std::vector<Vector3> const& before) {
      Vector3 d{};
      for (int k = 0; k < 3; ++k) {
        d[k] = now[row + 1][k] - now[row][k];
        double const centre = now[row][k] + d[k] * stars.masses[row + 1] / mass;
        off_centre = std::max(off_centre, std::abs(centre - before[row][k]));
      }
      return d;
    };
    auto const [x, y, z] = apart(stars.positions, single.positions);
    auto const [u, v, w] = apart(stars.velocities, single.velocities);
    double const r = std::hypot(x, y, z);
    double const a = 1 / (2 / r - (u * u + v * v + w * w) / mass);
    double const spin = std::hypot(y * w - z * v, z * u - x * w, x * v - y * u);
    double const e_sine = (x * u + y * v + z * w) / std::sqrt(mass * a);
    samples[0].push_back(std::log(a / 1e-6) / std::log(100));
    samples[1].push_back((1 - spin * spin / (mass * a)) / (0.99 * 0.99));
    samples[2].push_back(0.5 + 0.5 * (x * v - y * u) / spin);
    samples[3].push_back(0.5 + 0.5 * (std::atan2(e_sine, 1 - r / a) - e_sine) / std::numbers::pi);
  }
  CHECK(off_centre < 1e-12);
  for (std::vector<double>& sample : samples) {
    std::ranges::sort(sample);
    double distance = 0;
    for (std::size_t rank = 0; rank < pairs; ++rank) {
      distance = std::max(distance, std::abs(sample[rank] - static_cast<double>(rank) / pairs));
    }
    CHECK(distance * std::sqrt(pairs) < 1.95);
  }
}

TEST_CASE("ic reports a cluster's radii and mass, and makes the same stars on any ranks") {
  test::ScratchFolder const folder;
  std::string const cluster =
      "ic king -n 1001 --w0 9 --mass-function kroupa --mass-limits 1,1.001 --binaries 0.9";
  test::Outcome const alone = run_infall(folder, cluster + " -o alone.npy --json");
  REQUIRE(alone.status == 0);
  auto const report = nlohmann::json::parse(alone.out);
  CHECK_THAT(report.at("concentration").get<double>(), WithinAbs(2.119, 1e-3));
  CHECK_THAT(report.at("solar_masses").get<double>(), WithinAbs(1001.5, 0.1));
  CHECK(report.at("binaries") == 450);
#if INFALL_TESTS_RANKS
  REQUIRE(run_infall(folder, cluster + " -o ranks.npy", test::on_ranks(3)).status == 0);
  CHECK((test::contents(folder.path("ranks.npy")) == test::contents(folder.path("alone.npy"))));
#endif
}

TEST_CASE("ic refuses a cluster's options where they mean nothing") {
  test::ScratchFolder const folder;
  auto const [arguments, remedy] = GENERATE(table<std::string, std::string>({
      {"king --w0 0", "from 0.01 to 20"},
      {"king --w0 1e9", "from 0.01 to 20"},
      {"plummer --w0 6", "is for king"},
      {"merger --mass-function kroupa", "is for the spheres"},
      {"king --mass-limits 1,2", "needs --mass-function kroupa"},
      {"king --mass-function kroupa --mass-limits 1", "two solar masses"},
      {"king --mass-function kroupa --mass-limits 2,1", "that rise"},
      {"king --mass-function kroupa --mass-limits 0,1", "within 0.01 to 1000"},
      {"plummer --binaries 10", "give 0 to 1"},
      {"merger --binaries 0.1", "is for the spheres"},
      {"plummer --binary-axes 1,2", "needs --binaries"},
      {"plummer --binaries 1 --binary-axes 2,1", "do not fall"},
      {"plummer --binaries 1 --format tipsy", "cannot hold a binary's orbit"},
  }));
  test::Outcome const outcome = run_infall(folder, "ic " + arguments + " -n 9 -o a.npy");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(remedy));
  CHECK(folder.list().empty());
}

}  // namespace
}  // namespace infall::models
