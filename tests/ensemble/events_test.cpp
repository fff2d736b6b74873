#include <tuple>

#include "ensemble/systems.hpp"

namespace infall::test {
namespace {

struct Logged {
  SystemSummary summary;
  std::vector<Event> events;
};

Logged logged(Systems const& systems, EnsembleOptions const& options, double end) {
  Ensemble ensemble(systems, options);
  ensemble.advance_to(end);
  return {ensemble.summaries().front(), ensemble.take_events()};
}

TEST_CASE("Ejection is judged about the other bodies, whatever the frame") {
  EnsembleOptions options{.escape_radius = 20, .mapping = GENERATE(from_range(both_mappings))};
  auto const moving = [](double speed) {
    return one_system(
        {{1, {}, {10, 0, 0}}, {1e-9, {1, 0, 0}, {10, speed, 0}}, {0, {-3, 0, 0}, {10, 0, 0.55}}});
  };
  for (double const bound : {1.0, 1.39}) {  // The second goes out to 28.
    Logged const stays = logged(moving(bound), options, 100);
    CHECK(stays.summary.status == SystemStatus::active);
    CHECK(stays.events.empty());
  }

  // e = 3 and a = -1/2, so r = 20 at cosh H = 41 / 3.
  double const anomaly = std::acosh(41.0 / 3);
  double const time = (3 * std::sinh(anomaly) - anomaly) / std::sqrt(8.0);
  Logged const leaves = logged(moving(2), options, 100);
  CHECK(leaves.summary.status == SystemStatus::ejected);
  CHECK_THAT(leaves.summary.time, WithinAbs(time + 0.03, 0.03));
  REQUIRE(leaves.events.size() == 1);
  CHECK(leaves.events[0].body == 1);
  CHECK(leaves.events[0].time == leaves.summary.time);
  CHECK_THAT(distance(leaves.events[0].bodies[1].position, leaves.events[0].bodies[0].position),
             WithinRel(leaves.events[0].distance, 1e-8));

  options.on_ejection = Response::log;
  Logged const noted = logged(moving(2), options, 100);
  CHECK(noted.summary.time == 100);
  CHECK(noted.events.size() == 1);
  options.on_ejection = Response::stop;
  CHECK(logged(moving(2), options, 100).events.empty());
}

TEST_CASE("Encounters and collisions are found, also within a step") {
  // Opposite ways round on circles 0.01 apart, which meet at about a quarter of an orbit.
  Systems system = one_system(
      {{1}, {3e-13, {1, 0, 0}, {0, 1, 0}}, {3e-13, {-1.01, 0, 0}, {0, 1 / std::sqrt(1.01), 0}}});
  double const meeting = std::numbers::pi / (1 + std::pow(1.01, -1.5));
  double const hill = 1.005 * std::cbrt(2e-13);
  EnsembleOptions const base{.integrator = EnsembleIntegrator::wh,
                             .time_step = 0.07,
                             .mapping = GENERATE(from_range(both_mappings))};
  for (double const reach : {0.0099, 0.0101}) {
    EnsembleOptions encounters = base;
    encounters.hill_radii = reach / hill;
    encounters.on_collision = Response::ignore;
    system.radii = {0.1, 0.25 * reach, 0.75 * reach};
    for (EnsembleOptions const& options : {encounters, base}) {
      auto const [summary, events] = logged(system, options, 2);
      REQUIRE(events.size() == (reach > 0.01 ? 1 : 0));
      if (events.empty()) continue;
      CHECK(summary.status ==
            (options.hill_radii ? SystemStatus::encounter : SystemStatus::collision));
      CHECK_THAT(summary.time, WithinAbs(meeting + 0.035, 0.035));
      CHECK((events[0].body == 1 && events[0].other == 2));
      CHECK_THAT(events[0].distance, WithinRel(0.01, 1e-3));
    }
  }
  Logged const fall = logged(one_system({{0.5}, {0.5, {1, 0, 0}}}),
                             {.collision_distance = 1e-4, .on_collision = Response::stop}, 2);
  CHECK(fall.summary.status == SystemStatus::collision);
  CHECK_THAT(fall.summary.time, WithinAbs(1.110721, 2e-6));
}

TEST_CASE("Orbits cross when their ranges overlap, in either order") {
  EnsembleOptions const options{.on_crossing = Response::both,
                                .mapping = GENERATE(from_range(both_mappings))};
  for (double const apocentre : {1.99, 2.01}) {
    BodyState const inner{0, {1, 0, 0}, {0, std::sqrt(2 * apocentre / (1 + apocentre)), 0}};
    BodyState const outer{0, {0, 0, 2}, {std::sqrt(0.5), 0, 0}};
    for (Systems const& system :
         {one_system({{1}, inner, outer}), one_system({{1}, outer, inner})}) {
      CHECK(logged(system, options, 1).summary.status ==
            (apocentre > 2 ? SystemStatus::crossing : SystemStatus::active));
    }
  }
}

TEST_CASE(
    "Transits, occultations and radial velocities of a circular orbit are as in closed form") {
  // The planet starts on the x axis, and passes 0.02 from the line of sight.
  double const m = 1e-3;
  double const n = std::sqrt(1 + m);
  double const up = std::sqrt(1 - 0.02 * 0.02);
  Systems system =
      one_system({{1, {}, {0, -m / n * 0.02, -m / n * up}}, {m, {1, 0, 0}, {0, 0.02 / n, up / n}}});
  system.radii = {0.04, 0.001};
  EnsembleOptions options{
      .integrator = GENERATE(EnsembleIntegrator::hermite_adaptive, EnsembleIntegrator::gauss),
      .transits = true,
      .occultations = true,
      .radial_velocity_times = {7.5, 0, -2, 1, 7.5, 99},
      .mapping = GENERATE(from_range(both_mappings))};
  double const direction = GENERATE(1.0, -1.0);
  std::vector<double> velocity_times;
  int conjunctions = 0;
  for (Event const& event : logged(system, options, 20 * direction).events) {
    if (event.kind == EventKind::radial_velocity) {
      CHECK_THAT(event.speed, WithinAbs(-m / n * up * std::cos(n * event.time), 1e-11));
      velocity_times.push_back(event.time);
      continue;
    }
    CHECK_THAT(event.time, WithinAbs(direction * (0.25 + 0.5 * conjunctions++) * two_pi / n, 1e-8));
    CHECK(event.kind ==
          (std::sin(n * event.time) > 0 ? EventKind::transit : EventKind::occultation));
    CHECK_THAT(event.distance, WithinRel(0.5, 1e-7));
    CHECK_THAT(event.speed, WithinRel(n / 0.04, 1e-7));
  }
  CHECK(conjunctions == 6);
  CHECK(velocity_times == (direction > 0 ? std::vector{0.0, 1.0, 7.5} : std::vector{0.0, -2.0}));

  system.radii = {0.018, 0.001};
  options.radial_velocity_times.clear();
  CHECK(logged(system, options, 20).events.empty());
}

TEST_CASE("Snapshots are the states at their times") {
  Systems const start = random_systems(1, 5);
  EnsembleOptions const options{
      .integrator = EnsembleIntegrator::wh, .time_step = 0.25, .snapshot_interval = 0.1};
  std::vector<Event> const events = logged(start, options, 0.7).events;
  REQUIRE(events.size() == 8);  // Though 7 times 0.1 is over 0.7.
  for (std::size_t k = 0; k < events.size(); ++k) {
    CHECK(events[k].time == 0.1 * k);
    CHECK(difference(one_system(events[k].bodies), advanced(start, options, 0.1 * k)) < 1e-14);
  }
}

TEST_CASE("No event is lost or repeated when the buffer fills, or at a stop") {
  Systems const start = random_systems(21, GENERATE(3, 6));
  EnsembleOptions options{.integrator = GENERATE(EnsembleIntegrator::wh, EnsembleIntegrator::rkck),
                          .tolerance = 1e-7,
                          .hill_radii = 12,
                          .on_encounter = Response::log,
                          .on_crossing = Response::log,
                          .transits = true,
                          .occultations = true,
                          .radial_velocity_times = {0.5, 0.51, 0.52, 4},
                          .snapshot_interval = 0.5,
                          .mapping = GENERATE(from_range(both_mappings))};
  Ensemble roomy(start, options);
  roomy.advance_to(8);
  options.event_buffer_bytes = GENERATE(0, 3000);
  Ensemble cramped(start, options);
  for (double const time : {0.505, 1.0, 3.3, 8.0}) cramped.advance_to(time);

  std::vector<Event> const expected = roomy.take_events();
  CHECK(std::ranges::count(expected, EventKind::snapshot, &Event::kind) == 21 * 17);
  CHECK(std::ranges::count(expected, EventKind::encounter, &Event::kind) > 5);
  CHECK(std::ranges::count(expected, EventKind::transit, &Event::kind) > 15);
  auto const essence = [](Event const& e) {
    return std::tuple(e.system, e.kind, e.time, e.body, e.other, e.distance, e.speed,
                      e.bodies.empty() ? Vector3{} : e.bodies.back().position);
  };
  CHECK(std::ranges::equal(cramped.take_events(), expected, {}, essence, essence));
  CHECK(difference(cramped.systems(), roomy.systems()) == 0);
}

}  // namespace
}  // namespace infall::test
