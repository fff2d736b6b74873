#include "dynamics/stars.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

/// Short steps of sixth order, with a softening that only keeps groups from forming.
Particles unregularised(Particles const& start, double time, SimulationOptions options = {}) {
  options.gravity.kernel = Kernel::plummer;
  options.gravity.softening = 1e-30;
  options.integrator = Integrator::hermite6;
  options.eta = 0.03;
  Simulation simulation(start, options);
  simulation.advance_to(time);
  return simulation.particles();
}

/// So many that the stars are not one group from the start.
void add_bystanders(Particles& stars) {
  for (int k = 1; k <= 8; ++k) append(stars, 1e-9, {1e5 * k, 1e5, 0}, {0, 0, 1.0 * k});
}

TEST_CASE("Burrau's problem ends with the published binary and escaper") {
  ScratchFolder folder;
  folder.write("in.txt", "m x y z\n3 1 3 0\n4 -2 -1 0\n5 1 -1 0\n");
  CHECK(Result(folder, "run in.txt -o out --t-end 100").number("energy_error") < 1e-10);
  // The answers are those of REBOUND's IAS15, which is itself off in the last digit.
  Particles const end = last_particles(folder, "out");
  CHECK(distance(end.positions[0], {23.19, 68.55, 0}) < 0.05);
  CHECK_THAT(orbit_of(end, 1, 2).a, WithinAbs(0.5524, 2e-4));
  CHECK_THAT(orbit_of(end, 1, 2).e, WithinAbs(0.9887, 1e-4));
}

TEST_CASE("A pair with e = 0.9999 keeps its orbit for 100 turns, forwards or back") {
  Particles start = binary_at_pericentre(GENERATE(0.5, 1e-3, 0.0), 0.9999);
  double const direction = GENERATE(1, -1);
  Simulation pair(start, {.integrator = GENERATE(Integrator::automatic, Integrator::hermite4)});
  pair.advance_to(direction * 200 * pi);
  CHECK_THAT(orbit_of(pair.particles(), 0, 1).a, WithinAbs(1, 1e-9));
  pair.advance_to(direction * 201 * pi);
  std::vector<Vector3> const end = pair.particles().positions;
  CHECK_THAT(end[1][0] - end[0][0], WithinAbs(-1.9999, 1e-9));
  CHECK(pair.substeps() < 1000);
}

TEST_CASE("A hard binary in a cluster keeps the energy", "[data]") {
  ScratchFolder const folder;
  std::string const input = data_file("cases/hard_binary.hdf5");
  Result const run(folder, "run " + input + " -o out --t-end 37");
  CHECK_THAT(energy_of(last_particles(folder, "out")),
             WithinAbs(energy_of(io::read_snapshot(input).particles), 1e-5 / 4));
}

TEST_CASE("Many hard binaries cost a cluster neither steps nor energy") {
  Integrator const integrator = GENERATE(Integrator::hermite4, Integrator::hermite6);
  Particles const start = cluster_with_binaries(400);
  Simulation singles(models::generate({"plummer", 400}), {.integrator = integrator});
  Simulation cluster(start, {.integrator = integrator});
  CHECK(largest_distance(cluster.particles().positions, start.positions) < 1e-15);
  singles.advance_to(0.5);
  cluster.advance_to(0.5);
  // The sixth order is more accurate, and so leaves more of the soft binaries to its own steps.
  CHECK(cluster.particle_steps() <
        (integrator == Integrator::hermite4 ? 2 : 4) * singles.particle_steps());
  double const energy = energy_of(cluster.particles());
  CHECK_THAT(energy, WithinAbs(energy_of(start), 1e-5 / 4));
  CHECK_THAT(cluster.diagnostics().total_energy(), WithinAbs(energy, 1e-6));
  CHECK(cluster.check().p99 < 1e-4);
}

TEST_CASE("A star that passes a binary changes it as an unregularised run finds") {
  // From a weak tide to an exchange of partners.
  auto const [miss, bound] = GENERATE(table<double, double>({{12, 1e-3}, {5, 1e-3}, {1.5, 1e-2}}));
  double const direction = GENERATE(1, -1);
  Particles start = binary_at_pericentre(0.4, 0.5);
  append(start, 0.7, {-30, miss, 0.3 * miss}, {direction * 0.8, 0, 0});
  add_bystanders(start);
  Simulation system(start, {.eta = 0.01, .integrator = Integrator::hermite4});
  system.advance_to(direction * 70);
  Particles const expected = unregularised(start, direction * 70);
  CHECK(std::abs(orbit_of(expected, 0, 1).e - 0.5) > 1e-4);
  CHECK(largest_distance(system.particles().positions, expected.positions) < bound);
  CHECK(system.diagnostics().energy_error < 1e-5);
}

TEST_CASE("Planets without mass feel both stars of a binary") {
  Particles start = binary_at_pericentre(0.3, 0.2);
  for (int k = 0; k < 8; ++k) {
    double const r = 10 + 5 * k;
    append(start, 0, {r * std::cos(k), r * std::sin(k), 0},
           {-std::sin(k) / std::sqrt(r), std::cos(k) / std::sqrt(r), 0.01});
  }
  Particles const expected = unregularised(start, 300);

  for (auto const& [eta, bound] : {std::pair(0.01, 1e-3), std::pair(2e-4, 1e-4)}) {
    Simulation system(start, {.eta = eta, .integrator = Integrator::hermite4});
    system.advance_to(300);
    CHECK(largest_distance(system.particles().positions, expected.positions) < bound);
  }
}

TEST_CASE("A binary feels the tide of an external field") {
  Particles start = binary_at_pericentre(0.4, 0.3);
  SimulationOptions options{.eta = 0.002, .integrator = Integrator::hermite4};
  options.external_fields = {
      {.profile = Profile::point_mass, .centre = {150, 0, 50}, .mass = 1000}};
  for (Vector3& v : start.velocities) v[1] += 2.5;
  Simulation system(start, options);
  system.advance_to(400);
  Particles const expected = unregularised(start, 400, options);
  CHECK(std::abs(orbit_of(expected, 0, 1).e - 0.3) > 2e-4);
  CHECK_THAT(orbit_of(system.particles(), 0, 1).e, WithinAbs(orbit_of(expected, 0, 1).e, 1e-5));
  CHECK(system.substeps() < 1000);
}

TEST_CASE("A run with groups, escapers and a field resumes with the same bits") {
  ScratchFolder const folder;
  io::write_snapshot({folder.path("in.hdf5")}, {.particles = cluster_with_binaries(300)});
  std::string const run =
      "run in.hdf5 -G 1 --dt 0.125 --escape-radius 3 --external plummer,mass=0.1,scale=1 "
      "--snapshot-forces --integrator " +
      std::string(GENERATE("hermite4", "hermite6"));
  Result const whole(folder, run + " -o whole --t-end 0.5 --snapshot-every 0.25");
  Result const first(folder, run + " -o parts --t-end 0.25 --snapshot-every 0.25");
  Result const second(folder, "run -o parts --resume --t-end 0.5");
  CHECK(whole.number("count") < 300);
  CHECK(whole.number("energy_error") < 1e-6);
  check_same_run(folder, "whole", "parts");
}

TEST_CASE("A binary that suddenly loses mass or is kicked takes the orbit that Blaauw found") {
  Simulation pair(binary_at_pericentre(0.5, 0));
  pair.advance_to(1);
  pair.update(std::array{0.5, 0.3});
  pair.advance_to(20);
  // With a mass M left, e = (1 - M) / M and a = M / (2 M - 1).
  CHECK_THAT(orbit_of(pair.particles(), 0, 1).e, WithinAbs(0.25, 1e-12));
  CHECK_THAT(orbit_of(pair.particles(), 0, 1).a, WithinAbs(0.8 / 0.6, 1e-12));

  std::vector<Vector3> const kicked{{0, 0, 0}, {0, 0, 5}};
  pair.update({}, kicked);
  CHECK(distance(pair.particles().velocities[1], kicked[1]) < 1e-14);
  CHECK_THROWS_WITH(pair.update(std::array{1.0}), ContainsSubstring("1 masses for 2 particles"));
  CHECK_THROWS_AS(pair.update(std::array{1.0, -1.0}), InputError);
  pair.advance_to(30);
  CHECK(pair.diagnostics().total_energy() > 0);
  CHECK(pair.diagnostics().energy_error < 1e-12);
}

}  // namespace
}  // namespace infall::test
