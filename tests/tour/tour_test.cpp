// Launches each compiled variant of the kernels on a problem small enough for compute-sanitizer.

#include <infall/ranks.hpp>
#include <infall/simulation.hpp>

#include "core/bandwidth.hpp"
#include "dynamics/hermite/sum/derivative_sum.hpp"
#include "ensemble/systems.hpp"
#include "solver/reference.hpp"
#include "solver/sets.hpp"

namespace infall::test {
namespace {

Precision each_precision() { return GENERATE(Precision::mixed, Precision::double_); }

void check_solver(Particles const& particles, SolverOptions const& options) {
  Solver solver(options);
  solver.set_particles(particles);
  CHECK(solver.check(32).p99 <= 2 * options.accuracy);
  CHECK(std::isfinite(solver.potential_energy()));
  std::vector<Vector3> const points(8, {0.3, 0.2, 0.1});
  CHECK(solver.check_at(points, solver.forces_at(points)).max <= 20 * options.accuracy);
  solver.move_particles(particles.positions);
  std::vector<Vector3> accelerations(particles.size());
  solver.write_forces(accelerations);
  CHECK(accelerations.back() == solver.forces().back().acceleration);
}

TEST_CASE("The expansions of every order give the direct sum's forces") {
  Precision const precision = each_precision();
  // Expansions are softened only where most particles have a hundred others within the softening.
  auto const [set, softening] =
      GENERATE(table<char const*, double>({{"plummer", 1e-6}, {"uniform", 0.3}}));
  for (int const order :
       precision == Precision::mixed ? std::vector{3, 4, 5, 6} : std::vector{5, 7}) {
    CAPTURE(precision, softening, order);
    check_solver(make_set(set, 200), {.accuracy = 1e-2,
                                      .method = Method::fmm,
                                      .order = order,
                                      .precision = precision,
                                      .softening = softening});
  }
}

TEST_CASE("Every method gives them too, with crowded keys, unlike softenings or a box") {
  SolverOptions options{.accuracy = 1e-2,
                        .method = GENERATE(Method::automatic, Method::tree, Method::direct),
                        .precision = each_precision()};
  CAPTURE(options.method, options.precision);
  Particles particles = make_set("plummer", 200);
  for (std::size_t i = 0; i < particles.size(); ++i)
    particles.softenings.push_back(i % 2 ? 0.1 : 0.2);
  check_solver(particles, options);
  particles = make_set("plummer", 100);
  add(particles, {1e7, 0, 0}, 1e-3);
  check_solver(particles, options);
  options.box = {1, 1, 1};
  if (options.method == Method::tree) options.method = Method::fmm;
  check_solver(make_set("uniform", 100), options);
}

TEST_CASE("The direct sum gives them, above the size that is left to the exact one") {
  SolverOptions const options{.method = Method::direct, .precision = each_precision()};
  Particles const particles = make_set("plummer", 2049);
  CHECK(errors_of(solve(particles, options).forces, particles, options, 50).max < 1e-3);
}

TEST_CASE("Arrays give them too, however many ranks share them", "[ranks]") {
  bool const is_periodic = GENERATE(false, true);
  SolverOptions options{.accuracy = 1e-2, .method = is_periodic ? Method::fmm : Method::direct};
  if (is_periodic) options.box = {1, 1, 1};
  Particles const all = make_set("uniform", is_periodic ? 100 : 2049);
  std::vector<Force> const expected = solve(all, options).forces;

  Ranks const ranks = Ranks::world();
  std::size_t const first = all.size() * ranks.rank() / ranks.size();
  std::size_t const count = all.size() * (ranks.rank() + 1) / ranks.size() - first;
  auto const positions = std::span(all.positions).subspan(first, count);
  Solver solver(options, ranks);
  CHECK_THROWS_AS(solver.set_particles(positions, std::vector(count, -1.0)), InputError);
  solver.set_particles(positions, std::span(all.masses).subspan(first, count));
  std::vector<double> potentials(count);
  solver.write_forces({}, potentials);
  CHECK_THAT(potentials.front(), WithinAbs(expected[first].potential, 0.02));
}

TEST_CASE("A comoving run chooses its step, and shrinks unlike softenings") {
  Particles particles = make_set("plummer", 100);
  for (std::size_t i = 0; i < particles.size(); ++i)
    particles.softenings.push_back(i % 2 ? 0.1 : 0.2);
  Simulation simulation(
      particles,
      {.start_time = 1, .cosmology = Cosmology{1, 0, 0, 1}, .physical_softening_from = 0.5});
  CHECK(simulation.time_step() > 0);
  CHECK(simulation.particles().softenings == particles.softenings);
  for (double& softening : particles.softenings) softening /= 2;
  CHECK_THAT(simulation.diagnostics().potential_energy,
             WithinRel(solve(particles, {}).potential_energy, 1e-4));
}

TEST_CASE("Totals are right over more particles than one stage of a reduction takes") {
  // Tracers make it quick.
  Particles particles = make_set("uniform", 16500);
  std::ranges::fill(particles.masses, 0);
  particles.masses.front() = particles.masses.back() = 0.5;
  SolverOptions const open{.accuracy = 1e-2, .method = Method::fmm, .softening = 0.1};

  SECTION("in a box") {
    SolverOptions periodic = open;
    periodic.box = {1, 1, 1};
    Simulation simulation(particles, {.gravity = periodic, .stepping = Stepping::acceleration});
    simulation.advance_to(1e-3);
    CHECK(simulation.diagnostics().mass == 1);
    simulation.remove(std::vector{simulation.particles().id(0)});
    CHECK(simulation.diagnostics().count == particles.size() - 1);
    CHECK(simulation.diagnostics().mass == 0.5);
  }

  particles.positions.front() = {0, 0, 0};
  particles.positions.back() = {8, 0, 0};
  SECTION("from arrays") {
    Solver solver(open);
    solver.set_particles(particles.positions, particles.masses);
    CHECK_THAT(solver.potential_energy(), WithinRel(-0.5 * 0.5 / 8, 1e-2));
  }
  SECTION("after an escape") {
    Simulation simulation(particles, {.gravity = open,
                                      .time_step = 1e-3,
                                      .stepping = Stepping::fixed,
                                      .escape_radius = 5,
                                      .escape_centre = EscapeCentre::origin});
    simulation.advance_to(1e-3);
    CHECK(simulation.diagnostics().count == particles.size() - 1);
    CHECK(simulation.diagnostics().mass == 0.5);
  }
}

TEST_CASE("Every scheme keeps its energy, as particles come and go") {
  auto const [integrator, stepping, method] = GENERATE(table<Integrator, Stepping, Method>(
      {{Integrator::leapfrog, Stepping::fixed, Method::direct},
       {Integrator::leapfrog, Stepping::acceleration, Method::fmm},
       {Integrator::leapfrog, Stepping::dynamical, Method::fmm},
       {Integrator::leapfrog, Stepping::acceleration, Method::direct},
       {Integrator::hermite4, Stepping::fixed, Method::automatic},
       {Integrator::hermite6, Stepping::fixed, Method::automatic}}));
  SimulationOptions options{.gravity = {.accuracy = 1e-2,
                                        .method = method,
                                        .precision = each_precision(),
                                        .kernel = Kernel::plummer,
                                        .softening = 0.1},
                            .time_step = 0.125,
                            .stepping = stepping,
                            .escape_radius = 10,
                            .integrator = integrator};
  CAPTURE(integrator, stepping, method, options.gravity.precision);
  if (integrator == Integrator::leapfrog && stepping != Stepping::fixed) options.eta = 0.05;
  if (stepping == Stepping::acceleration) {
    options.field_function = [](double, auto, std::span<Force> forces) {
      std::ranges::fill(forces, Force{{}, -1});
    };
  }
  if (stepping == Stepping::dynamical || integrator != Integrator::leapfrog) {
    options.external_fields = {{.profile = Profile::plummer,
                                .centre = {5, 0, 0},
                                .mass = 0.1,
                                .scale = 1,
                                .velocity = Vector3{0, 1, 0}},
                               {.profile = Profile::friction}};
  }
  if (integrator == Integrator::hermite6) {
    options.field_function = [](double, auto, auto, std::span<Force> forces) {
      std::ranges::fill(forces, Force{{}, -1});
    };
  }
  Simulation simulation(make_set("plummer", 160), options);
  simulation.advance_to(0.125);
  simulation.add({.positions = {{1, 2, 3}}, .masses = {1e-3}});
  simulation.remove(std::vector{simulation.particles().id(0)});
  CHECK(simulation.forces().size() == simulation.diagnostics().count);
  CHECK(std::abs(simulation.diagnostics().energy_error) < 0.02);
}

TEST_CASE("The derivative sum finds the potential and the neighbours in every arithmetic") {
  using enum hermite::Derivative;
  using enum hermite::Arithmetic;
  auto const [derivative, arithmetic] =
      GENERATE(table<hermite::Derivative, hermite::Arithmetic>({{acceleration, single},
                                                                {jerk, single},
                                                                {jerk, double_single},
                                                                {jerk, double_},
                                                                {snap, double_}}));
  constexpr int count = 200;
  hermite::DerivativeSum sums(derivative, arithmetic);
  double potential = 0;
  for (int i = 0; i < count; ++i) {
    sums.set_source(i, {.position = {i + 1.0, 0, 0}, .mass = 1, .id = i});
    potential -= 1 / (i + 1.0);
  }
  sums.predict(0.5);
  for (std::size_t const targets : {16, 520}) {
    sums.start(std::vector(targets, hermite::Target{.neighbour_radius2 = 5, .id = -2}), count, 0);
    CHECK_THAT(sums.finish().back().potential, WithinRel(potential, 1e-5));
    CHECK(sums.neighbours(0).size() == 2);
  }
}

TEST_CASE("The derivative sum is whole when one rank has all the sources", "[ranks]") {
  hermite::DerivativeSum sums(hermite::Derivative::jerk, hermite::Arithmetic::double_,
                              Ranks::world());
  sums.set_source(0, {.position = {2, 0, 0}, .mass = 1, .id = 1});
  sums.start(std::vector(20000, hermite::Target{.id = -2}), 1, 0);
  CHECK_THAT(sums.finish().back().potential, WithinRel(-0.5, 1e-12));
}

TEST_CASE("Every kernel of the ensembles follows the same orbits") {
  int const bodies = GENERATE(3, 4, 5, 6);
  Systems const start = random_systems(3, bodies);
  Systems const expected = advanced(start, {.integrator = EnsembleIntegrator::rkck}, 0.1);
  for (EnsembleIntegrator const integrator : all_integrators) {
    for (EnsembleMapping const mapping : both_mappings) {
      for (bool const megno : {false, true}) {
        CAPTURE(bodies, integrator, mapping, megno);
        EnsembleOptions const options{.integrator = integrator,
                                      .time_step = 0.02,
                                      .escape_radius = 1000,
                                      .transits = bodies % 2 == 1,
                                      .snapshot_interval = 0.07,
                                      .megno = megno,
                                      .mapping = mapping,
                                      .event_buffer_bytes = 4096};
        CHECK(difference(advanced(start, options, 0.1), expected) < 1e-3);
      }
    }
  }
}

TEST_CASE("The bandwidth is a positive number") {
  double const bandwidth = copy_bandwidth();
  CHECK((bandwidth > 0 && std::isfinite(bandwidth)));
}

}  // namespace
}  // namespace infall::test
