#include "dynamics/support.hpp"
#include "models/model.hpp"

namespace infall::test {
namespace {

/// Equal masses at the apocentre of an orbit of period 2 pi.
Particles eccentric_pair(double e) {
  double const x = 0.5 * (1 + e);
  double const v = 0.5 * std::sqrt((1 - e) / (1 + e));
  return {{{x, 0, 0}, {-x, 0, 0}}, {0.5, 0.5}, {{0, v, 0}, {0, -v, 0}}};
}

/// Too little softening to matter, but it leaves a pair to the block steps.
SolverOptions unregularised(double unit = 1) {
  return {.kernel = Kernel::plummer, .softening = 1e-15 * unit, .gravitational_constant = unit};
}

TEST_CASE("Hermite errors fall as the fourth and the sixth power of the step") {
  auto const [integrator, order] =
      GENERATE(table<Integrator, double>({{Integrator::hermite4, 4}, {Integrator::hermite6, 6}}));
  Particles const start = eccentric_pair(0.3);
  auto const error = [&, scheme = integrator](int steps) {
    // So large an eta leaves both on the big step.
    Simulation orbit(start, {.gravity = unregularised(),
                             .time_step = 2 * pi / steps,
                             .eta = 1e9,
                             .integrator = scheme});
    orbit.advance_to(2 * pi);
    CHECK(orbit.substeps() == orbit.steps());
    return largest_distance(orbit.particles().positions, start.positions);
  };
  CHECK_THAT(std::log2(error(128) / error(256)), WithinAbs(order, 0.25));
}

TEST_CASE("On a circle, each Hermite criterion gives the step that its paper defines") {
  // There every derivative is the last times the frequency, 1, so steps are sqrt(eta) and eta.
  auto const [integrator, eta, steps] = GENERATE(table<Integrator, double, std::uint64_t>({
      {Integrator::hermite4, 0.07 * 0.07, 16},
      {Integrator::hermite4, 0.06 * 0.06, 32},
      {Integrator::hermite6, 0.14, 8},
      {Integrator::hermite6, 0.11, 16},
  }));
  Simulation orbit(
      eccentric_pair(0),
      {.gravity = unregularised(), .time_step = 1, .eta = eta, .integrator = integrator});
  orbit.advance_to(1);
  std::uint64_t const before = orbit.substeps();
  orbit.advance_to(2);
  CHECK(orbit.substeps() - before == steps);
}

TEST_CASE("Hermite steps follow a very eccentric orbit, in any units, forwards and back") {
  Integrator const integrator = GENERATE(Integrator::hermite4, Integrator::hermite6);
  double const unit = GENERATE(1e-20, 1.0, 1e20);
  Particles start = eccentric_pair(0.999);
  for (Vector3& x : start.positions) x[0] *= unit;
  SolverOptions gravity = unregularised(unit);
  if (GENERATE(false, true)) gravity.softening = 0;
  Simulation orbit(start, {.gravity = gravity,
                           .eta = integrator == Integrator::hermite4 ? 1e-3 : 0.05,
                           .integrator = integrator});
  for (double const end : {2 * pi * unit, 0.0}) {
    orbit.advance_to(end);
    CHECK(largest_distance(orbit.particles().positions, start.positions) < 1e-5 * unit);
    CHECK(orbit.diagnostics().energy_error < 1e-5);
  }
  CHECK(orbit.substeps() < 10000);
}

TEST_CASE("A cluster keeps its energy on individual steps, even after a sliver of one") {
  auto const [integrator, precision] = GENERATE(table<Integrator, Precision>({
      {Integrator::hermite4, Precision::mixed},
      {Integrator::hermite4, Precision::double_},
      {Integrator::hermite6, Precision::mixed},
  }));
  Simulation cluster(
      models::generate({"plummer", 400}),
      {.gravity = {.precision = precision, .softening = 0}, .integrator = integrator});
  for (double const end : {0.125, 0.125 + 1e-12, 0.25}) cluster.advance_to(end);
  CHECK(cluster.diagnostics().energy_error < 1e-6);
  CHECK(cluster.particle_steps() < 100 * cluster.substeps());
  CHECK(cluster.check().p99 < 1e-5);
}

TEST_CASE("A star on which all forces cancel does not stall a Hermite run") {
  Integrator const integrator = GENERATE(Integrator::hermite4, Integrator::hermite6);
  Particles ring{{{0.3, 0, 0}}, {1}, {{}}};
  for (double const angle : {0.1, 0.1 + 2 * pi / 3, 0.1 + 4 * pi / 3}) {
    ring.positions.push_back({0.3 + std::cos(angle), std::sin(angle), 0});
    ring.velocities.push_back({-std::sin(angle), std::cos(angle), 0});
    ring.masses.push_back(1e-3);
  }
  Simulation system(ring, {.integrator = integrator});
  system.advance_to(5);
  CHECK(system.substeps() < 2000);
  CHECK(distance(system.particles().positions[0], ring.positions[0]) < 1e-12);
}

TEST_CASE("Hermite integrators take no particles, and one, and refuse what they cannot do") {
  SimulationOptions options{.integrator = Integrator::hermite6};
  Simulation none({}, options);
  none.advance_to(3);
  CHECK(none.time() == 3);
  Simulation one({{{0, 0, 0}}, {1}, {{1, 0, 0}}}, options);
  one.advance_to(3);
  CHECK(one.particles().positions[0] == Vector3{3, 0, 0});

  CHECK_THROWS_WITH(Simulation({{{1, 0, 0}, {}, {1, 0, 0}}, {1, 1, 1}}, options),
                    ContainsSubstring("id 0 (row 1) and id 2 (row 3) are at the same place"));
  Particles pair = eccentric_pair(0);
  pair.softenings = {0.1, 0.2};
  CHECK_THROWS_WITH(Simulation(pair, options), ContainsSubstring("same softening"));
  options.gravity.softening = 0.1;
  CHECK_THROWS_WITH(Simulation(pair, options), ContainsSubstring("--kernel plummer"));
}

TEST_CASE("A softened binary too hard for the big step is named, and does not hang") {
  Particles stars = eccentric_pair(0);
  stars.ids = {5, 8};
  Simulation system(
      stars, {.gravity = unregularised(), .time_step = 1e9, .integrator = Integrator::hermite4});
  CHECK_THROWS_WITH(system.advance_to(1e9), ContainsSubstring("id 5 (row 1) and id 8 (row 2)"));
  CHECK_THROWS_WITH(system.advance_to(1), ContainsSubstring("cannot go on"));
}

}  // namespace
}  // namespace infall::test
