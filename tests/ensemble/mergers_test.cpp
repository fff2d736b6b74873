#include <infall/error.hpp>

#include "cli/cli_support.hpp"
#include "ensemble/systems.hpp"

namespace infall::test {
namespace {

/// Large planets on crossing orbits.
Systems crowded_systems(int count) {
  Systems systems = random_systems(count, 5, 1e-6);
  for (std::size_t i = 0; i < systems.masses.size(); ++i) {
    systems.radii.push_back(0.08);
    if (i % 5 == 0) continue;
    double const r = distance(systems.positions[i], {});
    double const way = i % 2 == 0 ? 1 : -1;
    for (double& x : systems.positions[i]) x /= r;
    for (double& v : systems.velocities[i]) v *= way * std::sqrt(r);
  }
  return systems;
}

TEST_CASE("Two bodies that merge go on as their barycentre") {
  // They fall from rest, and touch after this time.
  double const touching = (std::sqrt(0.3 * 0.7) + std::acos(std::sqrt(0.3))) / std::sqrt(2.0);
  Systems pair = one_system({{0.25, {}, {0, 1, 0}}, {0.75, {1, 0, 0}, {0, 1, 0}}});
  pair.radii = {0.1, 0.2};
  bool const megno = GENERATE(false, true);
  for (EnsembleIntegrator const integrator : all_integrators) {
    CAPTURE(integrator);
    Ensemble ensemble(pair, {.integrator = integrator,
                             .time_step = 0.001,
                             .on_collision = Response::merge,
                             .snapshot_interval = 2,
                             .megno = megno});
    ensemble.advance_to(5);
    Systems const end = ensemble.systems();
    CHECK(end.statuses[0] == SystemStatus::active);
    CHECK(end.times[0] == 5);
    CHECK(end.masses == std::vector{1.0, 0.0});
    CHECK_THAT(end.radii[0], WithinRel(std::cbrt(0.009), 1e-14));
    CHECK(distance(end.positions[0], {0.75, 5, 0}) < 1e-12);
    CHECK(end.positions[1] == end.positions[0]);
    CHECK(ensemble.summaries()[0].mergers == 1);
    CHECK(ensemble.summaries()[0].energy_error < 1e-4);

    std::vector<Event> const events = ensemble.take_events();
    REQUIRE(events.size() == 4);
    CHECK(events[1].kind == EventKind::collision);
    CHECK_THAT(events[1].time, WithinAbs(touching + 0.0005, 0.0005));
    CHECK(events[1].bodies[1].mass == 0.75);
    CHECK(events[3].bodies[1].mass == 0);
    CHECK(distance(events[3].bodies[1].position, {0.75, 4, 0}) < 1e-12);
  }
}

TEST_CASE("Mergers keep mass and momentum, and depend on neither neighbours nor stops") {
  Systems const start = crowded_systems(23);
  EnsembleOptions options{
      .integrator = GENERATE(EnsembleIntegrator::hermite_adaptive, EnsembleIntegrator::wh,
                             EnsembleIntegrator::regularised),
      .time_step = 0.02,
      .on_collision = Response::merge,
      .mapping = GENERATE(from_range(both_mappings))};
  Ensemble ensemble(start, options);
  ensemble.advance_to(12);
  Systems const end = ensemble.systems();
  auto const totals = [](Systems const& systems, std::size_t row) {
    std::array<double, 5> sums{};
    for (std::size_t i = 5 * row; i < 5 * row + 5; ++i) {
      for (int k = 0; k < 3; ++k) sums[k] += systems.masses[i] * systems.velocities[i][k];
      sums[3] += systems.masses[i];
      sums[4] += std::pow(systems.radii[i], 3);
    }
    return std::vector(sums.begin(), sums.end());
  };
  int mergers = 0;
  for (SystemSummary const& summary : ensemble.summaries()) {
    CHECK_THAT(totals(end, summary.id),
               Catch::Matchers::Approx(totals(start, summary.id)).epsilon(1e-13).margin(1e-15));
    CHECK(summary.energy_error < 1e-3);
    mergers += summary.mergers;
  }
  CHECK(mergers > 30);
  CHECK(std::ranges::count(end.masses, 0) == mergers);
  CHECK(std::ranges::count(end.statuses, SystemStatus::active) > 20);
  CHECK(std::ssize(ensemble.take_events()) >= mergers);

  options.event_buffer_bytes = 0;
  Ensemble stopping(start, options);
  for (double const time : {0.3, 1.0, 1.5001, 7.0, 12.0}) stopping.advance_to(time);
  CHECK(difference(stopping.systems(), end) == 0);
  Systems const few = advanced(crowded_systems(3), options, 12);
  CHECK(std::equal(few.positions.begin(), few.positions.end(), end.positions.begin()));
}

TEST_CASE("The heavier of two planets remains, and takes in a third that it then overlaps") {
  Systems system = one_system({{1},
                               {1e-9, {1, 0.09, 0}, {0, 1, 0}},
                               {3e-9, {1, -0.03, 0}, {0, 1, 0}},
                               {0, {1.12, 0, 0}, {0, 1, 0}}});
  system.radii = {0, 0.1, 0.1, 0};
  Systems const end = advanced(system, {.on_collision = Response::merge}, 1);
  CHECK_THAT(end.masses, Catch::Matchers::Approx(std::vector<double>{1, 0, 4e-9, 0}).scale(0));
  CHECK(end.positions[3] == end.positions[2]);
  CHECK(distance(end.positions[2], {std::cos(1.0), std::sin(1.0), 0}) < 1e-3);
  CHECK_THROWS_WITH(Ensemble(system, {.on_crossing = Response::merge}),
                    ContainsSubstring("only for --on-collision"));
}

constexpr char const* plunge =
    "ensemble --body 'm=1,radius=0.1;m=0.01,a=5;m=1e-3,a=1,e=0.92,mean_anomaly=180' --clones 7 "
    "--scatter e2=0.85:0.95 ";

TEST_CASE("Bodies with radii collide unless the user says otherwise") {
  ScratchFolder const folder;
  Result const plain(folder, plunge + std::string("--t-end 5 -o end.csv"));
  double const collisions = plain.number("status/collision");
  CHECK((collisions > 0 && collisions < 7));
  CHECK(plain.number("events") == collisions);
  CHECK(folder.list() == std::vector<std::string>{"end.csv", "end.events"});
  CHECK(Result(folder, plunge + std::string("--t-end 5 --on-collision ignore"))
            .number("status/active") == 7);
}

TEST_CASE("Merged systems resume to the bit, and their output is an input again") {
  ScratchFolder const folder;
  std::string const command =
      plunge + std::string("--integrator wh --on-collision merge --snapshot-every 2 ");
  Result const whole(folder, command + "--t-end 9 -o whole.csv --summary summary.csv");
  CHECK(whole.number("mergers") > 0);
  CHECK(whole.number("status/active") == 7);
  CHECK_THAT(contents(folder.path("summary.csv")), ContainsSubstring("energy_error,mergers,e2"));
  Result const first(folder, command + "--t-end 5 -o parts.csv --resume");
  Result const rest(folder, command + "--t-end 9 -o parts.csv --resume",
                    INFALL_HAS_MPI ? on_ranks(2) : "");
  CHECK(contents(folder.path("parts.csv")) == contents(folder.path("whole.csv")));
  CHECK(run_infall(folder, "query parts.events").out ==
        run_infall(folder, "query whole.events").out);

  CHECK_THAT(refusal(folder, "ensemble whole.csv --t-end 10"),
             ContainsSubstring("--on-collision merge"));
  Result const further(folder, "ensemble whole.csv --t-end 9.5 --on-collision merge");
  CHECK(further.number("status/active") == 7);
  CHECK(further.number("mergers") == whole.number("mergers"));
}

}  // namespace
}  // namespace infall::test
