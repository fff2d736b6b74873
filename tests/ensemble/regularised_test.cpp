#include "ensemble/systems.hpp"

namespace infall::test {
namespace {

EnsembleOptions regularised(EnsembleMapping mapping) {
  return {.integrator = EnsembleIntegrator::regularised, .mapping = mapping};
}

TEST_CASE("The regularised integrator agrees with Gauss's, whatever its neighbours and stops") {
  EnsembleOptions const options = regularised(GENERATE(from_range(both_mappings)));
  int const bodies = GENERATE(2, 3, 6, 13);
  double const end = bodies % 2 == 0 ? 3 : -3;
  Systems const start = random_systems(11, bodies);
  Systems const found = advanced(start, options, end);
  CHECK(difference(found, advanced(start, {.integrator = EnsembleIntegrator::gauss}, end)) < 1e-11);

  Ensemble fewer(random_systems(2, bodies), options);
  for (double const share : {1e-3, 0.5, 1.0}) fewer.advance_to(share * end);
  std::vector<Vector3> const positions = fewer.systems().positions;
  CHECK(std::equal(positions.begin(), positions.end(), found.positions.begin()));
}

TEST_CASE("The regularised integrator solves Burrau's problem") {
  Systems const end = advanced(one_system({{3, {1, 3, 0}}, {4, {-2, -1, 0}}, {5, {1, -1, 0}}}),
                               regularised(GENERATE(from_range(both_mappings))), 100);
  // As REBOUND's IAS15 has it.
  CHECK(distance(end.positions[0], {23.19, 68.55, 0}) < 0.05);
}

TEST_CASE("Point masses bounce off each other when regularised, and bodies with radii collide") {
  EnsembleOptions options = regularised(GENERATE(from_range(both_mappings)));
  double const light = GENERATE(0.5, 0.0);
  Systems const start = one_system({{1 - light}, {light, {2, 0, 0}}});
  Systems const back = advanced(start, options, 3 * two_pi);
  CHECK(back.statuses[0] == SystemStatus::active);
  CHECK(distance(back.positions[1], start.positions[1]) < (light > 0 ? 1e-10 : 1e-4));

  options.collision_distance = 1e-4;
  options.on_collision = Response::stop;
  Systems const hit = advanced(start, options, two_pi);
  CHECK(hit.statuses[0] == SystemStatus::collision);
  CHECK_THAT(hit.times[0], WithinAbs(0.5 * two_pi, 1e-5));
}

TEST_CASE("The regularised integrator has the MEGNO of Gauss's, and no relativity") {
  Systems const start = one_system(
      {{1}, {1e-3, {1, 0, 0}, {0, 1, 0}}, {1e-3, {-2.4, 0, 0}, {0, -1 / std::sqrt(2.4), 0}}});
  auto const megno = [&](EnsembleIntegrator integrator) {
    Ensemble ensemble(start, {.integrator = integrator, .time_step = 0.1, .megno = true});
    ensemble.advance_to(60);
    return ensemble.summaries()[0].megno;
  };
  CHECK_THAT(megno(EnsembleIntegrator::regularised),
             WithinAbs(megno(EnsembleIntegrator::gauss), 1e-6));
  CHECK_THROWS_WITH(
      Ensemble(start, {.integrator = EnsembleIntegrator::regularised, .speed_of_light = 100}),
      ContainsSubstring("Newtonian"));
}

}  // namespace
}  // namespace infall::test
