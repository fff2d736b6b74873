#include "dynamics/method.hpp"
#include "dynamics/stars.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

SimulationOptions const hybrid{.integrator = Integrator::hybrid};

TEST_CASE("The hybrid's soft and hard forces add up to Newton's") {
  Particles const stars = cluster_with_binaries(500);
  SimulationOptions options = hybrid;
  options.gravity = {.precision = Precision::double_, .gravitational_constant = 3};
  Simulation const system(stars, options);
  CHECK(system.particles().softenings.empty());
  std::vector<Force> const forces = system.forces();
  double worst = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    Force exact{};
    for (std::size_t j = 0; j < stars.size(); ++j) {
      if (j == i) continue;
      double const r = distance(stars.positions[i], stars.positions[j]);
      exact.potential -= 3 * stars.masses[j] / r;
      for (int axis = 0; axis < 3; ++axis) {
        exact.acceleration[axis] += 3 * stars.masses[j] / (r * r * r) *
                                    (stars.positions[j][axis] - stars.positions[i][axis]);
      }
    }
    worst = std::max(
        {worst, std::abs(forces[i].potential / exact.potential - 1),
         distance(forces[i].acceleration, exact.acceleration) / distance(exact.acceleration, {})});
  }
  CHECK(worst < 1e-9);
}

TEST_CASE("The hybrid keeps the energy of a cluster with binaries, and follows Hermite's stars") {
  Particles const start = cluster_with_binaries(1000);
  double const end = GENERATE(0.25, -0.25);
  Simulation system(start, hybrid);
  system.advance_to(end);
  Particles const found = system.particles();
  CHECK(std::abs(energy_of(found) - energy_of(start)) < 1e-5 * 0.25);

  Simulation direct(start, {.integrator = Integrator::hermite4});
  direct.advance_to(end);
  Particles const expected = direct.particles();
  std::vector<double> misses(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    misses[i] = distance(found.positions[i], expected.positions[i]);
  }
  std::ranges::sort(misses);
  CHECK(misses[misses.size() * 9 / 10] < 2e-5);
}

TEST_CASE("The hybrid takes an eccentric binary in and out of its changeover") {
  Simulation to_apocentre(binary_at_pericentre(0.3, 0.9999));
  to_apocentre.advance_to(pi);
  Particles const pair = to_apocentre.particles();
  // Tracers stand for the cluster, whose size sets the changeover.
  Particles stars{pair.positions, pair.masses, pair.velocities};
  for (int k = 0; k < 14; ++k) {
    append(stars, 0, {8 * std::cos(k), 8 * std::sin(k), 0}, {-std::sin(k) / 3, std::cos(k) / 3, 0});
  }
  // The default step is for a cluster, of whose energy one pair has little.
  Simulation system(stars, {.eta = 1e-3, .integrator = Integrator::hybrid});
  system.advance_to(4 * pi);
  Particles end = system.particles();
  CHECK_THAT(orbit_of(end, 0, 1).a, WithinAbs(1, 1e-4));
  end.positions.resize(2);
  CHECK(largest_distance(end.positions, pair.positions) < 1e-3);
}

TEST_CASE("The hybrid narrows its changeover for a dense core") {
  Particles stars = models::generate({"plummer", 1000});
  // A tenth of the mass, in equilibrium by itself, and a hundredth as wide.
  Particles const core = models::generate({"plummer", 100});
  for (std::size_t i = 0; i < core.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      stars.positions[i][axis] = 0.01 * core.positions[i][axis];
      stars.velocities[i][axis] = std::sqrt(10.0) * core.velocities[i][axis];
    }
  }
  Simulation system(stars, hybrid);
  system.advance_to(0.01);
  CHECK(system.substeps() > 10);
  CHECK_THAT(energy_of(system.particles()), WithinRel(energy_of(stars), 1e-4));
}

TEST_CASE("The hybrid follows a cold collapse within one big step") {
  Particles const cloud = models::generate({"uniform", 300});
  SimulationOptions options = hybrid;
  options.time_step = 1.25;
  Simulation system(cloud, options);
  system.advance_to(1.25);
  CHECK(system.steps() == 1);
  CHECK_THAT(energy_of(system.particles()), WithinRel(energy_of(cloud), 1e-4));
}

TEST_CASE("The hybrid keeps the energy of two heavy binaries that pass each other closely") {
  constexpr double mass = 8e-3;
  constexpr double axis = 0.002;
  double const speed = std::sqrt(0.5 * mass / axis);
  double const gap = GENERATE(0.004, 0.0045, 0.005);
  Particles stars = models::generate({"plummer", 1000});
  stars.ids.clear();
  stars.types.clear();
  for (double const side : {-1, 1}) {
    append(stars, mass, {-gap + side * axis / 2, 0, 0}, {0, side * speed - 1, 0});
    append(stars, mass, {gap, 0, side * axis / 2}, {side * speed, 1, 0});
  }
  Simulation system(stars, hybrid);
  system.advance_to(0.005);
  CHECK(std::abs(energy_of(system.particles()) - energy_of(stars)) < 1e-5 * 0.25);
}

TEST_CASE(
    "The hybrid follows a triple alike, whether the host takes it or it is one of thousands") {
  Particles triple = binary_at_pericentre(0.4, 0.5);
  append(triple, 0.5, {0, 4, 0}, {-0.6, 0, 0.1});
  constexpr double end = 3;
  Simulation alone(triple);
  alone.advance_to(end);
  Particles const expected = alone.particles();

  // So far apart that they do not disturb each other.
  constexpr double spacing = 1e5;
  int const side = GENERATE(2, 21);
  Particles stars;
  for (int k = 0; k < side * side * side; ++k) {
    std::array const site{k % side, k / side % side, k / side / side};
    for (std::size_t i = 0; i < triple.size(); ++i) {
      Vector3 position = triple.positions[i];
      for (int axis = 0; axis < 3; ++axis) position[axis] += spacing * site[axis];
      append(stars, triple.masses[i], position, triple.velocities[i]);
    }
  }
  Simulation system(stars, hybrid);
  system.advance_to(end);
  Particles const found = system.particles();
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); i += 3) {
    worst = std::max(worst, std::abs(distance(found.positions[i], found.positions[i + 1]) -
                                     distance(expected.positions[0], expected.positions[1])));
  }
  CHECK(worst < 1e-6);
}

TEST_CASE("The hybrid merges the stars that Hermite merges") {
  Particles start = cluster_with_binaries(500);
  start.columns[radius_column].assign(start.size(), 5e-6);
  SimulationOptions options{.gravity = {.gravitational_constant = 2}, .time_step = 0.0625};
  Simulation direct(start, options);
  options.integrator = Integrator::hybrid;
  Simulation system(start, options);
  direct.advance_to(0.0625);
  system.advance_to(0.0625);
  REQUIRE(system.mergers().size() > 5);
  CHECK(system.particles().ids == direct.particles().ids);
  CHECK(system.particles().masses == direct.particles().masses);
  CHECK_THAT(system.diagnostics().total_energy(),
             WithinAbs(direct.diagnostics().total_energy(), 1e-4));
  CHECK(system.diagnostics().energy_error < 1e-5);
}

TEST_CASE("A hybrid run with mergers, escapers and a field resumes with the same bits") {
  ScratchFolder const folder;
  Snapshot start{.particles = cluster_with_binaries(400)};
  start.particles.columns[radius_column].assign(400, 2e-6);
  io::write_snapshot({folder.path("in.hdf5")}, start);
  std::string const run =
      "run in.hdf5 -G 1 --integrator hybrid --escape-radius 3 --external plummer,mass=0.1,scale=1 "
      "--snapshot-forces --snapshot-every 0.25 --method " +
      std::string(GENERATE("auto", "fmm"));
  Result const whole(folder, run + " -o whole --t-end 0.5");
  Result const first(folder, run + " -o parts --t-end 0.25");
  Result const second(folder, "run -o parts --resume --t-end 0.5");
  CHECK(whole.number("count") < 400);
  CHECK(whole.number("energy_error") < 2e-5);
  check_same_run(folder, "whole", "parts");
}

TEST_CASE("The hybrid takes lone and massless stars, and loses all to an escape radius") {
  Particles stars;
  append(stars, GENERATE(0.0, 1.0), {0, 0, 0}, {1, 0, 0});
  SimulationOptions options = hybrid;
  options.escape_radius = 2.5;
  options.escape_centre = EscapeCentre::origin;
  Simulation system(stars, options);
  system.advance_to(2);
  CHECK(distance(system.particles().positions.at(0), {2, 0, 0}) < 1e-12);
  system.advance_to(5);
  CHECK(system.diagnostics().count == 0);
}

TEST_CASE("Many stars are left to direct sums if one is heavy, most are massless, or if asked") {
  Particles stars = models::generate({"plummer", 8192});
  SimulationOptions options;
  SECTION("heavy") { stars.masses[0] = 0.05; }
  SECTION("massless") { std::fill(stars.masses.begin() + 1000, stars.masses.end(), 0); }
  SECTION("asked") { options.gravity.method = Method::direct; }
  CHECK(with_method_chosen(options, stars, {}).integrator == Integrator::hermite4);
}

TEST_CASE("A large cluster gets the hybrid, which keeps its energy with the tree") {
  Simulation system(cluster_with_binaries(16384), {});
  CHECK(system.options().integrator == Integrator::hybrid);
  system.advance_to(1.0 / 128);
  CHECK(system.diagnostics().energy_error < 1e-5);
}

TEST_CASE("The hybrid refuses what it cannot do") {
  ScratchFolder folder;
  folder.write("pair", "m x y z vx vy vz\n1 0 0 0 0 0 0\n1 1 0 0 0 1 0\n");
  folder.write("same", "m x y z vx vy vz\n1 0 0 0 0 0 0\n1 0 0 0 0 1 0\n1 1 0 0 0 0 0\n");
  folder.write("wide", "m x y z vx vy vz radius\n1 0 0 0 0 0 0 9\n1 1 0 0 0 1 0 9\n");
  auto const refused = [&](std::string const& arguments) {
    return refusal(folder, "run --integrator hybrid -G 1 --t-end 1 " + arguments);
  };
  CHECK_THAT(refused("pair --softening 0.1"), ContainsSubstring("point masses"));
  CHECK_THAT(refused("pair --box 9"), ContainsSubstring("--box needs --integrator leapfrog"));
  CHECK_THAT(refused("pair --fixed-step"), ContainsSubstring("needs --integrator leapfrog"));
  CHECK_THAT(refused("same"), ContainsSubstring("same place"));
  CHECK_THAT(refused("wide"), ContainsSubstring("radii are too large"));
}

}  // namespace
}  // namespace infall::test
