#include "dynamics/support.hpp"

namespace infall::test {
namespace {

TEST_CASE("Particles join and leave between steps, and that is no error in the energy") {
  Integrator const integrator = GENERATE(Integrator::leapfrog, Integrator::hermite6);
  Simulation system({}, {.time_step = 1.0 / 1024, .integrator = integrator});
  system.add({{{0, 0, 0}}, {1}});
  system.advance_to(1);
  system.add({{{1, 0, 0}, {0, 0, 50}}, {0, 1e-30}, {{0, 1, 0}, {}}});
  CHECK(system.particles().ids == std::vector<std::uint64_t>{0, 1, 2});
  system.advance_to(1 + pi / 2);
  CHECK(distance(system.particles().positions[1], {0, 1, 0}) < 1e-5);

  CHECK_THROWS_WITH(system.remove(std::array<std::uint64_t, 2>{0, 9}), ContainsSubstring("id 9"));
  CHECK_THROWS_AS(system.add({{{NAN, 0, 0}}, {1}}), InputError);
  system.add({{{0, 0, 1e9}}, {1e-20}, {{1, 0, 0}}, {}, {40}, {3}});
  system.remove(std::array<std::uint64_t, 1>{0});
  system.advance_to(2 + pi / 2);
  Particles const left = system.particles();
  CHECK(left.ids == std::vector<std::uint64_t>{1, 2, 40});
  CHECK(left.types == std::vector<std::uint8_t>{1, 1, 3});
  CHECK(distance(left.positions[0], {-1, 1, 0}) < 1e-5);
  CHECK(system.diagnostics().energy_error < 1e-9);
}

TEST_CASE("A caller's field is asked at the right places and times") {
  // x'' = -x + sin 2t, from rest at x = 1 and from x = 1000. Block steps follow the frequency.
  Stepping const stepping = GENERATE(Stepping::fixed, Stepping::acceleration);
  SimulationOptions options{.gravity = {.softening = 1e-3, .gravitational_constant = 1e-20},
                            .time_step = stepping == Stepping::fixed ? 1.0 / 512 : 0.25,
                            .stepping = stepping,
                            .eta = 0.005};
  options.field_function = [](double time, auto positions, auto forces) {
    for (std::size_t k = 0; k < positions.size(); ++k) {
      double const x = positions[k][0];
      forces[k] = {{std::sin(2 * time) - x, 0, 0}, 0.5 * x * x};
    }
  };
  Simulation driven({{{1, 0, 0}, {1000, 1, 0}}, {1, 0}}, options);
  CHECK(driven.diagnostics().external_energy == 0.5);
  driven.advance_to(1);
  double const forced = (2 * std::sin(1) - std::sin(2)) / 3;
  CHECK_THAT(driven.particles().positions[0][0], WithinAbs(std::cos(1) + forced, 1e-5));
  CHECK_THAT(driven.particles().positions[1][0], WithinAbs(1000 * std::cos(1) + forced, 1e-3));
  CHECK((driven.substeps() > driven.steps()) == (options.stepping != Stepping::fixed));

  options.field_function = [](double time, auto, auto) {
    if (time > 0) throw std::domain_error("out of range");
  };
  CHECK_THROWS_AS(Simulation({{{}}, {1}}, options).advance_to(1), std::domain_error);
}

}  // namespace
}  // namespace infall::test
