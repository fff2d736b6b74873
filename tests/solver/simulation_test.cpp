#include <cmath>
#include <infall/simulation.hpp>
#include <numbers>

#include "solver/reference.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

/// With a period of 2 pi.
Particles circular_binary() {
  return {{{-0.5, 0, 0}, {0.5, 0, 0}}, {0.5, 0.5}, {{0, -0.5, 0}, {0, 0.5, 0}}};
}

Vector3 separation(Simulation const& simulation) {
  auto const positions = simulation.particles().positions;
  return {positions[1][0] - positions[0][0], positions[1][1] - positions[0][1], 0};
}

TEST_CASE("The clock advances without particles, and one moves in a straight line") {
  Simulation empty({});
  empty.advance_to(2.5);
  CHECK(empty.time() == 2.5);
  CHECK(empty.diagnostics().total_energy() == 0);

  Simulation single({{{1, 0, 0}}, {3}, {{0.5, -2, 0}}});
  single.advance_to(3);
  CHECK(single.particles().positions[0] == Vector3{2.5, -6, 0});
  CHECK(single.diagnostics().momentum == Vector3{1.5, -6, 0});
  CHECK(single.diagnostics().angular_momentum == Vector3{0, 0, -6});
}

TEST_CASE("A run ends exactly on a time between two steps") {
  Simulation simulation(circular_binary(), {.time_step = 1.0 / 64});
  simulation.advance_to(0.3);
  CHECK(simulation.time() == 0.3);
  CHECK(simulation.steps() == 20);
  CHECK_THAT(separation(simulation)[0], WithinAbs(0.955336, 2e-5));
  CHECK_THAT(separation(simulation)[1], WithinAbs(0.295520, 2e-5));
}

TEST_CASE("Rounding adds no tiny steps") {
  Simulation simulation(circular_binary(), {.time_step = 0.1});
  for (double const time : {0.3, 0.6, 0.7, 2.9}) simulation.advance_to(time);
  CHECK(simulation.steps() == 29);
}

TEST_CASE("A Kepler orbit closes, to second order in the step") {
  auto const miss = [](double steps) {
    Simulation simulation(circular_binary(),
                          {.time_step = 2 * std::numbers::pi / steps, .stepping = Stepping::fixed});
    simulation.advance_to(2 * std::numbers::pi);
    CHECK_THAT(simulation.diagnostics().total_energy(), WithinRel(-0.125, 1e-6));
    return std::abs(separation(simulation)[1]);
  };
  CHECK_THAT(miss(200) / miss(400), WithinRel(4.0, 0.01));
}

TEST_CASE("Running back retraces the way") {
  Simulation simulation(circular_binary(),
                        {.time_step = 0.05, .start_time = 7, .stepping = Stepping::fixed});
  simulation.advance_to(9);
  simulation.advance_to(7);
  CHECK(simulation.steps() == 80);
  CHECK_THAT(separation(simulation)[0], WithinAbs(1, 1e-12));
  CHECK_THAT(separation(simulation)[1], WithinAbs(0, 1e-12));
}

TEST_CASE("A cold collapse keeps its energy and its accuracy, and is audited on the way") {
  SimulationOptions const options{.gravity = {.method = Method::fmm, .softening = 0.03},
                                  .time_step = 0.01};
  Simulation simulation(make_set("uniform", 4000), options);
  Diagnostics const start = simulation.diagnostics();
  int audits = 0;
  while (simulation.time() != 0.7) {
    simulation.step_towards(0.7);
    audits += simulation.last_evaluation().audit ? 1 : 0;
  }
  Diagnostics const end = simulation.diagnostics();
  CHECK(end.kinetic_energy > 0.3 * std::abs(start.potential_energy));
  CHECK_THAT(end.total_energy(), WithinRel(start.total_energy(), 5e-3));
  CHECK(norm(end.momentum) < 1e-3);
  CHECK(audits >= 1);
  CHECK(simulation.check().p99 <= 1e-3);
}

TEST_CASE("Without a step, one is chosen that resolves the orbits") {
  Simulation simulation(circular_binary());
  simulation.advance_to(2 * std::numbers::pi);
  CHECK(simulation.steps() < 1000);
  CHECK_THAT(separation(simulation)[0], WithinAbs(1, 1e-3));
}

TEST_CASE("A step that is not positive is refused") {
  CHECK_THROWS_WITH(Simulation(circular_binary(), {.time_step = 0.0}), ContainsSubstring("--dt"));
}

}  // namespace
}  // namespace infall::test
