// The accuracy promise where pulls cancel, and where the estimates of the forces are wrong.

#include <cmath>
#include <numbers>
#include <random>

#include "solver/ewald_reference.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

double relative_error(Force const& found, Force const& exact) {
  auto const& [x, y, z] = found.acceleration;
  Vector3 const& right = exact.acceleration;
  return norm({x - right[0], y - right[1], z - right[2]}) / norm(right);
}

double error_of_row(std::vector<Force> const& forces, Particles const& particles, std::size_t row) {
  return relative_error(forces[row],
                        reference_force(particles, {}, particles.positions[row], 0, row));
}

TEST_CASE("The promise holds on an even ring, whose neighbours' pulls cancel", "[one-width]") {
  auto const [count, accuracy] =
      GENERATE(std::pair{100000, 1e-3}, std::pair{10000, 1e-4}, std::pair{2000, 1e-5});
  CAPTURE(count, accuracy);
  Particles ring;
  double pull = 0;
  for (int k = 0; k < count; ++k) {
    double const angle = 2 * std::numbers::pi * k / count;
    add(ring, {std::cos(angle), std::sin(angle), 0}, 1.0 / count);
    if (k > 0) pull += 0.25 / count / std::sin(angle / 2);
  }
  std::vector<Force> const forces = solve(ring, {.accuracy = accuracy}).forces;
  int misses = 0;
  for (int k = 0; k < count; ++k) {
    Vector3 const& place = ring.positions[k];
    Force const exact{{-pull * place[0], -pull * place[1], 0}, 0};
    misses += relative_error(forces[k], exact) > accuracy ? 1 : 0;
  }
  CHECK(misses <= count / 100);
}

TEST_CASE("A star's force is right though its belt's pulls nearly cancel") {
  int const seed = GENERATE(1, 2, 3);
  CAPTURE(seed);
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform;
  Particles system;
  add(system, {0, 0, 0}, 1);
  constexpr int count = 20000;
  for (int k = 0; k < count; ++k) {
    double const angle = 2 * std::numbers::pi * uniform(random);
    double const radius = 2 + uniform(random);
    add(system, {radius * std::cos(angle), radius * std::sin(angle), 0.1 * (uniform(random) - 0.5)},
        1e-3 / count);
  }
  SolverOptions const options{.method = Method::fmm};
  Solution const solution = solve(system, options);
  CHECK(error_of_row(solution.forces, system, 0) < 20 * options.accuracy);
  CHECK(errors_of(solution.forces, system, options, 500).p99 <= options.accuracy);
}

TEST_CASE("Particles that are sent far out do not keep the errors of their old forces") {
  Particles particles = make_set("plummer", 10000);
  Solver solver({.method = Method::fmm});
  solver.set_particles(particles);
  solver.evaluate();
  double const factor = GENERATE(5.0, 30.0);
  for (std::size_t row = 0; row < 50; ++row) {
    Vector3& place = particles.positions[row];
    double const stretch = factor / norm(place);
    for (double& coordinate : place) coordinate *= stretch;
  }
  solver.move_particles(particles.positions);
  std::vector<Force> const forces = solver.forces();
  for (std::size_t row = 0; row < 50; ++row) CHECK(error_of_row(forces, particles, row) < 0.01);
}

TEST_CASE("A box with one clump has its potential energy to a tenth of the accuracy",
          "[one-width]") {
  // The lighter clump leaves so little energy that floats would round it away.
  auto const [every, accuracy] = GENERATE(std::pair{4, 1e-3}, std::pair{30, 1e-4});
  CAPTURE(every, accuracy);
  std::mt19937_64 random(every);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> clumped(0.5, 0.02);
  Particles box;
  constexpr int count = 2500;
  for (int k = 0; k < count; ++k) {
    bool const is_clumped = k % every == 0;
    auto const draw = [&] { return is_clumped ? clumped(random) : uniform(random); };
    add(box, {draw(), draw(), draw()}, 1.0 / count);
  }
  SolverOptions options{.accuracy = accuracy, .method = Method::fmm, .box = Vector3{1, 1, 1}};
  double const found = solve(box, options).potential_energy;
  options.method = Method::direct;
  CHECK_THAT(found, WithinRel(solve(box, options).potential_energy, options.accuracy / 10));
}

}  // namespace
}  // namespace infall::test
