#include <cmath>
#include <cstring>
#include <fstream>

#include "io/read.hpp"
#include "solver/ewald_reference.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

constexpr Vector3 unit_box{1, 1, 1};

Particles stretched(Particles particles, Vector3 const& sides) {
  for (Vector3& position : particles.positions) {
    for (int axis = 0; axis < 3; ++axis) position[axis] *= sides[axis];
  }
  return particles;
}

TEST_CASE("A lone mass in a box feels nothing of its own images") {
  Particles lone;
  add(lone, {0.3, 0.9, 0.5}, 1);
  bool const is_direct = GENERATE(true, false);
  Force const force =
      solve(lone, {.method = is_direct ? Method::automatic : Method::fmm, .box = unit_box})
          .forces[0];
  CHECK(norm(force.acceleration) < (is_direct ? 1e-11 : 1e-5));
  CHECK(std::abs(force.potential) < (is_direct ? 1e-11 : 2e-5));
}

TEST_CASE("Close to a mass, its images add Madelung's constant") {
  Particles pair;
  add(pair, {0, 0, 0}, 1);
  add(pair, {1e-5, 0, 0}, 0);
  CHECK_THAT(solve(pair, {.box = unit_box}).forces[1].potential,
             WithinAbs(-1e5 + 2.837297479, 2e-9));
}

TEST_CASE("The direct method in a box is Ewald's sum", "[one-width]") {
  Vector3 const sides = GENERATE(Vector3{1, 1, 1}, Vector3{2, 3, 5});
  SolverOptions const options{.method = Method::direct, .softening = 0.02, .box = sides};
  Particles const particles = stretched(make_set("clustered", 300), sides);
  Errors const errors =
      periodic_errors_of(solve(particles, options).forces, particles, options, 50);
  CHECK(errors.max < 1e-9);
  CHECK(errors.potential_p99 < 1e-8);
}

void check_promise_in_box(std::string const& name, Vector3 const& sides, double accuracy,
                          double softening) {
  CAPTURE(name, sides, accuracy, softening);
  SolverOptions const options{
      .accuracy = accuracy, .method = Method::fmm, .softening = softening, .box = sides};
  Particles const particles = stretched(make_set(name, 3000), sides);
  Solver solver(options);
  solver.set_particles(particles);
  CHECK(solver.evaluate().method == Method::fmm);
  Errors const errors = periodic_errors_of(solver.forces(), particles, options);
  CHECK(errors.p99 <= accuracy);
  CHECK(errors.max < 20 * accuracy);
  CHECK(errors.potential_p99 <= accuracy);
  CHECK(solver.check(particles.size()).p99 <= accuracy);
}

TEST_CASE("The promise holds in a box") {
  check_promise_in_box("uniform", unit_box, 1e-3, 0);
  check_promise_in_box("plummer", {3, 2, 2}, 1e-2, 0.05);
}

TEST_CASE("It holds in boxes of other shapes and contents", "[one-width]") {
  check_promise_in_box("uniform", unit_box, 1e-4, 0.03);
  check_promise_in_box("clustered", unit_box, 1e-3, 1e-3);
  check_promise_in_box("uniform", {1, 1.7, 2.5}, 1e-3, 0);
}

TEST_CASE("The tree method, double precision and points work in a box", "[one-width]") {
  Particles particles = make_set("uniform", 1000);
  SolverOptions const options = GENERATE(SolverOptions{.method = Method::tree, .box = unit_box},
                                         SolverOptions{.accuracy = 1e-7,
                                                       .method = Method::fmm,
                                                       .precision = Precision::double_,
                                                       .box = unit_box});
  Solver solver(options);
  solver.set_particles(particles);
  CHECK(periodic_errors_of(solver.forces(), particles, options).p99 <= options.accuracy);

  std::vector<Vector3> const points = stretched(make_set("plummer", 200), {3, 3, 3}).positions;
  std::vector<Force> const forces = solver.forces_at(points);
  CHECK(solver.check_at(points, forces).p99 <= options.accuracy);
  add(particles, points[7], 0);
  CHECK_THAT(forces[7].potential, WithinAbs(ewald_forces(particles, options, {1000})[0].potential,
                                            0.1 * options.accuracy));
}

TEST_CASE("A perfect lattice has no forces", "[one-width]") {
  Particles lattice;
  constexpr int side = 16;
  for (int k = 0; k < side * side * side; ++k) {
    std::array const cell{k % side, k / side % side, k / (side * side)};
    add(lattice, {1.0 * cell[0] / side, 1.0 * cell[1] / side, 1.0 * cell[2] / side},
        std::pow(side, -3));
  }
  double largest = 0;
  // This softening is too long for the mesh, and the tree would lose the field in rounding.
  Solution const solution = solve(lattice, {.softening = 0.175, .box = unit_box});
  for (Force const& force : solution.forces) largest = std::max(largest, norm(force.acceleration));
  CHECK(largest < 1e-11);
  CHECK(solution.report.method == Method::direct);
}

TEST_CASE("A box that cannot be summed is refused") {
  Particles const particles = make_set("uniform", 10);
  CHECK_THROWS_WITH(solve(particles, {.box = Vector3{1, 0, 1}}), ContainsSubstring("positive"));
  CHECK_THROWS_WITH(solve(particles, {.box = Vector3{1, 100, 1}}), ContainsSubstring("limit of 8"));
  CHECK_THROWS_WITH(solve(particles, {.softening = 0.3, .box = unit_box}),
                    ContainsSubstring("images"));
  CHECK_THROWS_WITH(
      solve(particles, {.kernel = Kernel::plummer, .softening = 0.03, .box = unit_box}),
      ContainsSubstring("--kernel spline"));
}

/// The sorted errors of the forces in the first of each of `exact`'s rows, by the measure for a
/// box.
std::vector<double> errors_against(std::vector<Force> const& forces,
                                   std::vector<std::pair<std::size_t, Vector3>> const& exact) {
  double mean_square = 0;
  for (auto const& [row, right] : exact)
    mean_square += std::pow(norm(right), 2) / static_cast<double>(exact.size());
  std::vector<double> errors;
  errors.reserve(exact.size());
  for (auto const& [row, right] : exact) {
    Vector3 const& got = forces[row].acceleration;
    errors.push_back(norm({got[0] - right[0], got[1] - right[1], got[2] - right[2]}) /
                     std::max(norm(right), std::sqrt(mean_square)));
  }
  std::ranges::sort(errors);
  return errors;
}

TEST_CASE("A clustered box meets its published forces, wherever its densest halo lies", "[data]") {
  Particles particles = io::read_snapshot(data_file("tipsy/lambs_30K.std")).particles;
  std::ifstream published(data_file("tipsy/lambs_30K.periodic.acc"));
  std::size_t count = 0;
  published >> count;
  std::vector<std::pair<std::size_t, Vector3>> exact(count);
  for (std::size_t k = 0; k < 3 * count; ++k) {
    exact[k % count].first = k % count;
    published >> exact[k % count].second[k / count];
  }
  REQUIRE(count == particles.size());

  auto const [accuracy, on_corner] =
      GENERATE(table<double, bool>({{1e-3, false}, {1e-3, true}, {1e-5, false}}));
  SolverOptions const options{.accuracy = accuracy,
                              .method = GENERATE(Method::fmm, Method::mesh),
                              .softening = 0,
                              .box = unit_box};
  if (on_corner) {
    std::vector<Force> const first = solve(particles, options).forces;
    Vector3 const deepest =
        particles.positions[std::ranges::min_element(first, {}, &Force::potential) - first.begin()];
    for (Vector3& position : particles.positions) {
      for (int axis = 0; axis < 3; ++axis) position[axis] += 0.5 - deepest[axis];
    }
  }
  std::vector<double> const errors = errors_against(solve(particles, options).forces, exact);
  CHECK(errors[count * 99 / 100] <= accuracy);
  CHECK(errors.back() < 20 * accuracy);
}

TEST_CASE("A nearly uniform box meets the promise", "[data]") {
  Particles const particles = io::read_snapshot(data_file("tipsy/cube300.tbin")).particles;
  std::string const bytes = contents(data_file("exact/cube300.ewald_index_acc_pot.npy"));
  // Rows of index, ax, ay, az and phi, for every 55th particle, end the file.
  std::vector<std::array<double, 5>> rows((particles.size() + 54) / 55);
  std::memcpy(rows.data(), &bytes[bytes.size() - rows.size() * sizeof rows[0]],
              rows.size() * sizeof rows[0]);
  std::vector<std::pair<std::size_t, Vector3>> exact;
  exact.reserve(rows.size());
  for (auto const& [row, x, y, z, potential] : rows)
    exact.push_back({static_cast<std::size_t>(row), {x, y, z}});
  REQUIRE(exact[1].first == 55);

  std::vector<double> const errors = errors_against(
      solve(particles, {.method = GENERATE(Method::automatic, Method::fmm), .box = unit_box})
          .forces,
      exact);
  CHECK(errors[errors.size() * 99 / 100] <= 1e-3);
  CHECK(errors.back() < 20e-3);
}

}  // namespace
}  // namespace infall::test
