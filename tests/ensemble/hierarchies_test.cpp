// Systems that are more than a star with light planets.

#include "core/ranks/communicator.hpp"
#include "ensemble/algebra.hpp"
#include "ensemble/elements.hpp"
#include "ensemble/saved_ensemble.hpp"
#include "ensemble/systems.hpp"

namespace infall::test {
namespace {

using Bodies = std::vector<BodyState>;

/// Puts two groups on an orbit about each other, with their barycentre at rest.
Bodies orbiting(Bodies inner, Bodies const& outer, ensemble::Elements const& orbit) {
  double const mass = ensemble::barycentre(inner).mass + ensemble::barycentre(outer).mass;
  BodyState const apart = ensemble::state_from(orbit, mass);
  for (BodyState& body : inner) body = ensemble::about(body, apart);
  inner.insert(inner.end(), outer.begin(), outer.end());
  BodyState const centre = ensemble::barycentre(inner);
  for (BodyState& body : inner) body = ensemble::about(body, centre);
  return inner;
}

ensemble::Elements orbit_between(BodyState const& first, BodyState const& second) {
  return ensemble::elements_of(ensemble::about(second, first), first.mass + second.mass);
}

Systems burrau() { return one_system({{3, {1, 3, 0}}, {4, {-2, -1, 0}}, {5, {1, -1, 0}}}); }

TEST_CASE("Wisdom-Holman follows Kozai cycles, whichever star comes first") {
  Bodies triple = orbiting(orbiting({{1}}, {{1}}, {1, 0.01}), {{1}}, {10, 0, 85});
  int const inner = GENERATE(0, 1);
  if (inner == 1) std::rotate(triple.begin(), triple.begin() + 2, triple.end());
  Ensemble ensemble(one_system(triple),
                    {.integrator = EnsembleIntegrator::wh, .snapshot_interval = 20});
  ensemble.advance_to(8000);
  CHECK(ensemble.summaries()[0].status == SystemStatus::active);
  double highest = 0;
  for (Event const& event : ensemble.take_events()) {
    highest =
        std::max(highest, orbit_between(event.bodies[inner], event.bodies[inner + 1]).eccentricity);
  }
  // That of REBOUND's IAS15, at the same times.
  CHECK_THAT(highest, WithinAbs(0.97318, 2e-4));
}

TEST_CASE("Wisdom-Holman follows any nesting of orbits, in any order and among other systems") {
  Bodies const close = orbiting({{1}}, {{0.7}}, {1, 0.3, 10, 20, 30, 40});
  Bodies const other = orbiting({{0.5}}, {{0.9}}, {0.8, 0.2, 70, 120, 10, 200});
  Bodies const with_moon = orbiting({{1e-3}}, {{1e-6}}, {0.1, 0.1, 15});
  Bodies const with_planet = orbiting({{1}}, {{1e-4}}, {1.5, 0.1});
  Bodies const triple = orbiting(close, {{0.4}}, {9, 0.1, 30});
  Bodies all;
  for (Bodies system :
       {orbiting(close, other, {14, 0.2, 40}), orbiting(with_planet, with_moon, {7}),
        orbiting(triple, {{1e-3}}, {50, 0.1, 5})}) {
    for (int turn = 0; turn < 4; ++turn) {
      std::rotate(system.begin(), system.begin() + 1, system.end());
      all.insert(all.end(), system.begin(), system.end());
    }
  }
  Systems start = one_system(all);
  start.bodies = 4;
  Systems const exact =
      advanced(start, {.integrator = EnsembleIntegrator::gauss, .time_step = 0.1}, 30);
  for (EnsembleMapping const mapping : both_mappings) {
    EnsembleOptions const options{
        .integrator = EnsembleIntegrator::wh, .time_step = 0.07, .mapping = mapping};
    Systems const end = advanced(start, options, 30);
    CHECK(end.statuses == std::vector(12, SystemStatus::active));
    CHECK(end.masses == start.masses);
    CHECK(difference(end, exact) < 1e-5);
    Systems const alone = advanced(one_system({all.end() - 4, all.end()}), options, 30);
    CHECK(std::equal(alone.positions.begin(), alone.positions.end(), end.positions.end() - 4));
  }
}

TEST_CASE("The corrector leaves an error of second order in the planets' masses") {
  auto const error = [](double mass) {
    Systems const start = random_systems(5, 3, mass);
    return difference(
        advanced(start, {.integrator = EnsembleIntegrator::wh, .time_step = 0.05}, 40.02),
        advanced(start, {.integrator = EnsembleIntegrator::gauss}, 40.02));
  };
  CHECK_THAT(std::log10(error(1e-3) / error(1e-4)), WithinAbs(2, 0.2));
}

TEST_CASE("Wisdom-Holman stops where it cannot follow") {
  auto const status = [](Systems const& system, std::optional<double> step, double end) {
    Ensemble ensemble(system, {.integrator = EnsembleIntegrator::wh, .time_step = step});
    ensemble.advance_to(end);
    return ensemble.summaries()[0].status;
  };
  CHECK(status(burrau(), {}, 100) == SystemStatus::unresolved);

  // A massless body meets a planet head on between two kicks, which no energy would show.
  auto const flyby = [](double miss) {
    double const r = 1 + miss;
    return one_system(
        {{1}, {1e-5, {1, 0, 0}, {0, 1, 0}}, {0, {-r, 0, 0}, {0, 1 / std::sqrt(r), 0}}});
  };
  CHECK(status(flyby(1e-4), 0.24, 3) == SystemStatus::unresolved);
  CHECK(status(flyby(0.1), 0.24, 3) == SystemStatus::active);

  // A comet passes a star that a planet pulls about.
  Bodies const host = orbiting({{1}}, {{1e-3}}, {1});
  BodyState comet = ensemble::state_from({3, 0.98, 90, 0, 90, -30}, 1);
  Systems const grazer = one_system({host[0], host[1], comet});
  CHECK(status(grazer, 0.2, 6) == SystemStatus::unresolved);
  CHECK(status(grazer, {}, 6) == SystemStatus::active);

  // The step is nearly the period of a perturbed binary.
  Bodies const triple = orbiting(orbiting({{1}}, {{1}}, {1, 0.1}), {{1}}, {40, 0, 85});
  CHECK(status(one_system(triple), 4.4, 100) == SystemStatus::unresolved);
}

TEST_CASE("A collision is found at a pericentre that a step of Wisdom-Holman jumps over") {
  Systems pair = one_system(orbiting({{1}}, {{1}}, {1, 0.99, 0, 0, 0, 180}));
  for (double const reach : {0.0099, 0.0101}) {
    pair.radii = {reach, 0};
    Systems const end = advanced(pair, {.integrator = EnsembleIntegrator::wh, .time_step = 0.3}, 3);
    CHECK(end.statuses[0] == (reach > 0.01 ? SystemStatus::collision : SystemStatus::active));
  }
}

TEST_CASE("The lightest of Burrau's three bodies is ejected, though it comes first") {
  // The time is from an integration in long double. Without regularisation, the rounding of one
  // close approach is worth a unit of it.
  auto const [integrator, margin] = GENERATE(table<EnsembleIntegrator, double>(
      {{EnsembleOptions{}.integrator, 3}, {EnsembleIntegrator::regularised, 0.1}}));
  Ensemble ensemble(burrau(), {.integrator = integrator,
                               .escape_radius = 30,
                               .mapping = GENERATE(from_range(both_mappings))});
  ensemble.advance_to(100);
  std::vector<Event> const events = ensemble.take_events();
  REQUIRE(events.size() == 1);
  CHECK(events[0].body == 0);
  CHECK_THAT(events[0].time, WithinAbs(70.61, margin));
}

TEST_CASE("A planet leaves with its moon, and of two equal stars the second leaves") {
  auto const ejected = [](Bodies const& bodies) {
    Ensemble ensemble(one_system(bodies), {.escape_radius = 10, .on_ejection = Response::log});
    ensemble.advance_to(20);
    std::vector<int> numbers;
    for (Event const& event : ensemble.take_events()) numbers.push_back(event.body);
    return numbers;
  };
  Bodies const with_moon = orbiting({{1e-2}}, {{1e-3}}, {0.05});
  CHECK(ejected(orbiting({{1}}, with_moon, {-1, 3})) == std::vector{1, 2});
  CHECK(ejected(orbiting({{1}}, {{1}}, {-1, 3})) == std::vector{1});
  CHECK(ejected(orbiting({{0.5}}, {{1}}, {-1, 3})) == std::vector{0});
  // Each star of this wide binary's pair is fast enough to seem unbound.
  CHECK(ejected(orbiting({{3}}, orbiting({{1}}, {{1}}, {0.5}), {30, 0.3, 0, 0, 0, 90})).empty());
}

TEST_CASE("Relativity advances the pericentre of like masses as Robertson found") {
  double const c = 1000;
  Bodies const pair = orbiting({{1}}, {{1}}, {1, 0.6, 0, 0, 90, 180});
  for (EnsembleIntegrator const integrator :
       {EnsembleIntegrator::hermite_adaptive, EnsembleIntegrator::rkck, EnsembleIntegrator::wh}) {
    CAPTURE(integrator);
    Systems const end = advanced(one_system(pair), {.integrator = integrator, .speed_of_light = c},
                                 100 * two_pi / std::sqrt(2.0));
    double const pericentre = orbit_between({1, end.positions[0], end.velocities[0]},
                                            {1, end.positions[1], end.velocities[1]})
                                  .pericentre;
    CHECK_THAT((pericentre - 90) * two_pi / 360,
               WithinRel(100 * 3 * two_pi * 2 / (c * c * (1 - 0.6 * 0.6)), 1e-4));
  }
}

TEST_CASE("Three like masses keep the energy of Einstein, Infeld and Hoffmann to order 1/c^4") {
  Systems const triple = one_system(
      orbiting(orbiting({{1}}, {{0.6}}, {1, 0.4, 20}), {{0.8}}, {4, 0.2, 50, 30, 0, 70}));
  for (EnsembleMapping const mapping : both_mappings) {
    auto const error = [&](double c) {
      Ensemble ensemble(triple, {.speed_of_light = c, .mapping = mapping});
      ensemble.advance_to(7);
      return ensemble.summaries()[0].energy_error;
    };
    CHECK_THAT(std::log2(error(50) / error(100)), WithinAbs(4, 0.1));
  }
}

TEST_CASE("A checkpoint of the first version goes on from its heliocentric coordinates") {
  using namespace ensemble;  // NOLINT(google-build-using-namespace): for its vector operators.
  // The outer planet comes first, and the whole system drifts.
  Bodies bodies = orbiting(orbiting({{1}}, {{1e-3}}, {1, 0.1}), {{2e-3}}, {3, 0.1, 10, 0, 0, 90});
  std::swap(bodies[1], bodies[2]);
  for (BodyState& body : bodies) body = about(body, {0, {1, 2, 3}, {0.1, 0, 0}});
  BodyState const centre = barycentre(bodies);
  // At time 2, after 20 steps of 0.1, and with nothing due.
  std::vector<double> record{0, -1, 1, 0.1, 0, 2, 1, 0, 2, 0, 0.1, 20, 0, HUGE_VAL, 0, 0, 0};
  for (int k = 0; k < 3; ++k) {
    record.insert(record.end(), {bodies[k].mass, 0});
    for (Vector3 const& vector :
         {bodies[k].position, bodies[k].velocity,
          k == 0 ? centre.position : bodies[k].position - bodies[0].position,
          k == 0 ? centre.velocity : bodies[k].velocity - centre.velocity, Vector3{}}) {
      record.insert(record.end(), vector.begin(), vector.end());
    }
  }
  EnsembleOptions const options{
      .integrator = EnsembleIntegrator::wh, .time_step = 0.1, .max_energy_error = HUGE_VAL};
  Ensemble resumed(Communicator(), {3, static_cast<int>(record.size()), record, 1}, options);
  resumed.advance_to(5);
  CHECK(resumed.summaries()[0].steps == 50);
  CHECK(difference(resumed.systems(), advanced(one_system(bodies), options, 3)) < 1e-13);
}

}  // namespace
}  // namespace infall::test
