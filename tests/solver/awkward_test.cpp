// Inputs of the kinds that have broken other N-body codes.

#include <cmath>
#include <cstdlib>
#include <infall/runtime.hpp>
#include <string>

#include "solver/reference.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

TEST_CASE("Three bodies on a line, by every method") {
  Particles const particles{{{0, 0, 0}, {1, 0, 0}, {10, 0, 0}}, {1, 1, 1}};
  auto const forces =
      solve(particles, {.method = GENERATE(Method::fmm, Method::tree, Method::direct)}).forces;
  CHECK_THAT(forces[0].potential, WithinRel(-1.1, 1e-6));
  CHECK_THAT(forces[1].potential, WithinRel(-10.0 / 9, 1e-6));
  CHECK_THAT(forces[2].potential, WithinRel(-19.0 / 90, 1e-6));
}

TEST_CASE("No depth is too great") {
  // The longer series needs several rounds of sorting, and more range than floats have.
  int const deepest = GENERATE(60, 200);
  Particles particles;
  for (int k = 0; k <= deepest; ++k) add(particles, {std::ldexp(1.0, -k), 0, 0}, 1);
  SolverOptions const options{.method = GENERATE(Method::fmm, Method::tree)};
  CHECK(errors_of(solve(particles, options).forces, particles, options).max <= 1e-3);
}

TEST_CASE("Coincident bodies") {
  std::size_t const count = GENERATE(1000, 200000);
  Particles particles{std::vector<Vector3>(count),
                      std::vector(count, 1 / static_cast<double>(count))};
  add(particles, {1, 0, 0}, 0);
  Method const method = GENERATE(Method::automatic, Method::fmm, Method::tree);

  SECTION("are right with softening, at linear cost") {
    Solution const solution =
        solve(particles, {.method = method, .kernel = Kernel::plummer, .softening = 0.1});
    for (std::size_t const row : {std::size_t{0}, count / 2, count - 1}) {
      CHECK(norm(solution.forces[row].acceleration) == 0);
      CHECK_THAT(solution.forces[row].potential,
                 WithinRel(-10 + 10 / static_cast<double>(count), 1e-5));
    }
    CHECK_THAT(solution.forces.back().acceleration[0], WithinRel(-0.985185337, 1e-5));
    CHECK(solution.work() < 1100.0 * static_cast<double>(count));
  }
  SECTION("are refused without it") {
    CHECK_THROWS_WITH(solve(particles, {.method = method}), ContainsSubstring("same position"));
  }
}

TEST_CASE("A coincident pair is named by its ids") {
  Particles particles = make_set("plummer", GENERATE(50, 5000));
  for (std::size_t row = 0; row < particles.size(); ++row)
    particles.ids.push_back(9007199254740993 + row);
  particles.positions[40] = particles.positions[2];
  CHECK_THROWS_WITH(solve(particles, {.method = GENERATE(Method::fmm, Method::direct)}),
                    ContainsSubstring("9007199254740995") && ContainsSubstring("9007199254741033"));
}

TEST_CASE("A far outlier costs neither accuracy nor work") {
  Particles particles = make_set("plummer", 100000);
  double const work = solve(particles, {}).work();
  add(particles, {1e12, 0, 0}, 1e-9);
  Solution const solution = solve(particles, {});
  CHECK(solution.report.precision == Precision::mixed);
  CHECK(errors_of(solution.forces, particles, {}).p99 <= 1e-3);
  CHECK_THAT(solution.forces.back().acceleration[0], WithinRel(-1e-24, 1e-3));
  CHECK(solution.work() < 1.3 * work);
}

TEST_CASE("Memory and work hardly depend on the data") {
  bool const is_emulated = (hardware().backend == "openmp" && hardware().lanes > 16) ||
                           std::getenv("INFALL_TEST_EMULATED") != nullptr;
  std::size_t const count = is_emulated ? 50000 : 1000000;
  SolverOptions const options{.softening = 1e-6};
  Solution const uniform = solve(make_set("uniform", count), options);
  for (std::string const name : {"cusp with repeats", "line", "plane"}) {
    CAPTURE(name);
    Particles const particles = make_set(name, count);
    Solution const solution = solve(particles, options);
    CHECK(solution.report.device_bytes < 3 * uniform.report.device_bytes);
    CHECK(solution.work() < 3 * uniform.work());
    CHECK(errors_of(solution.forces, particles, options, 200).p99 <= 2e-3);
  }
}

TEST_CASE("A cluster far from the origin loses nothing") {
  Particles particles = make_set("plummer", 5000);
  for (Vector3& position : particles.positions)
    position = {position[0] + 1e7 / 3, position[1] - 1e5, position[2]};
  SolverOptions const options{.accuracy = 1e-5, .method = GENERATE(Method::fmm, Method::direct)};
  Solution const solution = solve(particles, options);
  CHECK(solution.report.precision == Precision::mixed);
  CHECK(errors_of(solution.forces, particles, options).p99 <= 1e-5);
}

TEST_CASE("Extreme units neither overflow nor underflow") {
  auto const [mass, length] =
      GENERATE(std::pair{1e33, 1e18}, std::pair{1e-30, 1.0}, std::pair{1e45, 1e-20});
  Particles particles = make_set("hernquist", 5000);
  for (double& value : particles.masses) value *= mass;
  for (Vector3& position : particles.positions) {
    for (double& value : position) value *= length;
  }
  SolverOptions const options{.method = GENERATE(Method::fmm, Method::direct),
                              .softening = GENERATE(0.0, 0.1) * length};
  Solution const solution = solve(particles, options);
  Errors const errors = errors_of(solution.forces, particles, options);
  CHECK(solution.report.precision == Precision::mixed);
  CHECK(errors.p99 <= 1e-3);
  CHECK(errors.potential_p99 <= 1e-3);
}

TEST_CASE("Softening reaches into a cell that is far enough to accept") {
  // The two masses, split into heaps so that they make cells of their own.
  std::size_t const heap = GENERATE(1, 100);
  Particles particles;
  add(particles, {0, 0.9, 0}, 0);
  for (std::size_t k = 0; k < 2 * heap; ++k)
    add(particles, {k < heap ? 0.6 : -0.6, 0, 0}, 0.5 / static_cast<double>(heap));
  SolverOptions const options{.method = GENERATE(Method::fmm, Method::tree, Method::direct),
                              .softening = 1 / 2.8};
  CHECK_THAT(solve(particles, options).forces[0].acceleration[1], WithinRel(-0.711154, 1e-5));
}

TEST_CASE("Points near and far from one source") {
  Particles const source{{{0, 0, 0}}, {1}};
  std::vector<Vector3> points = make_set("plummer", 50000).positions;
  for (std::size_t row = 0; row < points.size(); row += 50) points[row][row % 3] += 1e6;
  Solver solver({.method = GENERATE(Method::automatic, Method::fmm)});
  solver.set_particles(source);
  for (int query = 0; query < 2; ++query) {
    Errors const errors = errors_at(solver.forces_at(points), points, source, {}, points.size());
    CHECK(errors.p99 <= 1e-3);
    CHECK(errors.max <= 2e-2);
    points.resize(1000);
  }
}

TEST_CASE("Massless tracers cost little and leave the star at rest") {
  Particles particles = make_set("plummer", 100000);
  particles.masses.assign(particles.size(), 0);
  add(particles, {0.1, 0, 0}, 1);
  SolverOptions const options{.softening = GENERATE(0.0, 0.05)};
  Solution const solution = solve(particles, options);
  CHECK(norm(solution.forces.back().acceleration) == 0);
  CHECK(solution.forces.back().potential == 0);
  CHECK(errors_of(solution.forces, particles, options).p99 <= 1e-3);
  CHECK(solution.work() < 100.0 * static_cast<double>(particles.size()));
}

TEST_CASE("No particles, one, or no mass") {
  SolverOptions const options{.method = GENERATE(Method::automatic, Method::fmm, Method::tree)};
  CHECK(solve({}, options).forces.empty());
  Particles massless = make_set("uniform", 3000);
  massless.masses.assign(massless.size(), 0);
  for (Particles const& particles : {Particles{{{1, 2, 3}}, {5}}, massless}) {
    Solution const solution = solve(particles, options);
    CHECK(norm(solution.forces[0].acceleration) == 0);
    CHECK(solution.potential_energy == 0);
  }
}

TEST_CASE("Bad values are refused by row") {
  Particles particles = make_set("uniform", 10);
  particles.softenings.assign(10, 0);
  SECTION("NaN") { particles.positions[6][1] = std::nan(""); }
  SECTION("infinity") { particles.positions[6][2] = HUGE_VAL; }
  SECTION("negative mass") { particles.masses[6] = -1; }
  SECTION("negative softening") { particles.softenings[6] = -1; }
  CHECK_THROWS_AS(solve(particles, {}), InputError);
  CHECK_THROWS_WITH(solve(particles, {}), ContainsSubstring("row 7"));
}

}  // namespace
}  // namespace infall::test
