// A run that loses its energy stops, and one that keeps it does not.

#include "dynamics/support.hpp"
#include "models/model.hpp"

namespace infall::test {
namespace {

/// On a circular orbit whose energy is 100,000 times the cluster's own.
Particles orbiting_cluster() {
  Particles stars = models::generate({"plummer", 100, 3});
  for (Vector3& position : stars.positions) position[0] += 8000;
  for (Vector3& velocity : stars.velocities) velocity[1] += 220;
  return stars;
}

double own_energy(Diagnostics const& now) {
  return now.kinetic_energy + now.potential_energy -
         std::pow(distance(now.momentum, {}), 2) / (2 * now.mass);
}

TEST_CASE("The energy error shows a satellite's own energy") {
  SimulationOptions options{
      .time_step = 0.05, .stepping = Stepping::fixed, .max_energy_error = 1e9};
  if (GENERATE(true, false))
    options.external_fields = {{.profile = Profile::logarithmic, .speed = 220}};
  Simulation simulation(orbiting_cluster(), options);
  double const first = own_energy(simulation.diagnostics());
  simulation.advance_to(3);
  double const change = std::abs(own_energy(simulation.diagnostics()) / first - 1);
  REQUIRE(change > 0.1);
  // Tides do the rest.
  CHECK_THAT(simulation.diagnostics().energy_error, WithinAbs(change, 0.03));

  options.max_energy_error.reset();
  Simulation guarded(orbiting_cluster(), options);
  CHECK_THROWS_WITH(guarded.advance_to(3),
                    ContainsSubstring("--max-energy-error") && ContainsSubstring("--dt"));
  CHECK(guarded.diagnostics().energy_error > 0.01);
  CHECK_THROWS_WITH(guarded.advance_to(guarded.time()), ContainsSubstring("cannot go on"));
}

TEST_CASE("A satellite that is well integrated has a small error of its own") {
  SimulationOptions options;
  options.external_fields = {{.profile = Profile::logarithmic, .speed = 220}};
  bool const is_softened = GENERATE(false, true);
  if (is_softened) options.gravity = {.method = Method::fmm, .softening = 0.05};
  Simulation simulation(orbiting_cluster(), options);
  simulation.advance_to(3);
  CHECK(simulation.diagnostics().energy_error < (is_softened ? 1e-3 : 1e-5));
}

TEST_CASE("The work of a field that changes with time does not stop a run") {
  SimulationOptions options{.gravity = {.softening = 0.05}, .time_step = 0.125};
  options.field_function = [](double time, std::span<Vector3 const> places,
                              std::span<Force> forces) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      forces[k] = {{time, 0, 0}, -time * places[k][0]};
    }
  };
  Simulation simulation(models::generate({"plummer", 100, 3}), options);
  simulation.advance_to(2);
  CHECK(simulation.diagnostics().energy_error > 1);
}

TEST_CASE("A cold collapse shortens its steps as it begins to lose energy") {
  Particles const sphere = models::generate({"uniform", 1000, 1});
  Simulation adapting(sphere, {.gravity = {.softening = 0.05}});
  Simulation told(sphere, {.gravity = {.softening = 0.05}, .eta = 0.1, .max_energy_error = 1});
  adapting.advance_to(2);
  told.advance_to(2);
  CHECK(adapting.eta_halvings() > 0);
  CHECK(told.eta_halvings() == 0);
  CHECK(adapting.diagnostics().energy_error < 0.5 * told.diagnostics().energy_error);
}

TEST_CASE("Steps lengthen only while the energy can vouch for all particles") {
  Particles sphere = models::generate({"uniform", 1000, 1});
  SimulationOptions options{.gravity = {.softening = 0.05}, .time_step = 1.0 / 64};
  auto const first_halvings = [&] {
    Simulation simulation(sphere, options);
    simulation.step_towards(1);
    return simulation.eta_halvings();
  };
  SECTION("until a collapse begins to lose it") {
    Simulation simulation(sphere, options);
    simulation.step_towards(1);
    CHECK(simulation.eta_halvings() == -1);
    while (simulation.eta_halvings() < 0 && simulation.time() < 2) simulation.step_towards(2);
    CHECK(simulation.diagnostics().energy_error < 2e-5);
    CHECK(simulation.eta_halvings() == 0);
  }
  SECTION("not with a tracer") {
    sphere.masses[0] = 0;
    CHECK(first_halvings() == 0);
  }
  SECTION("not with the caller's eta") {
    options.eta = 0.1;
    CHECK(first_halvings() == 0);
  }
}

TEST_CASE("A run that goes wrong ends with status 1 and a checkpoint, but no snapshot") {
  ScratchFolder folder;
  Result const made(folder, "ic uniform -n 200 -o cold.hdf5");
  std::string const command =
      "run cold.hdf5 --softening 0.01 --fixed-step --dt 0.125 --t-end 2 --snapshot-every 0.125 -o ";
  Outcome const stopped = run_infall(folder, command + "run");
  CHECK(stopped.status == 1);
  CHECK_THAT(stopped.err, ContainsSubstring("past the --max-energy-error of 0.01") &&
                              ContainsSubstring("--fixed-step"));
  std::string const rows = contents(folder.path("run/diagnostics.csv"));
  auto const steps = std::ranges::count(rows, '\n') - 2;
  CHECK(io::read_snapshot(last_snapshot(folder, "run")).time ==
        0.125 * static_cast<double>(steps - 1));

  CHECK(run_infall(folder, command + "run --resume").status == 1);
  Result const resumed(folder, command + "run --resume --max-energy-error 1e9");
  CHECK_THAT(resumed.log(), ContainsSubstring("after step " + std::to_string(steps)));
  Result const whole(folder, command + "whole --max-energy-error 1e9");
  CHECK(last_snapshot(folder, "run").ends_with("snapshot_0016.hdf5"));
  CHECK(largest_distance(last_particles(folder, "run").positions,
                         last_particles(folder, "whole").positions) == 0);
}

}  // namespace
}  // namespace infall::test
