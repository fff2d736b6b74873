// Ewald's sum on a mesh, against the self-test's own Ewald sum in double.

#include <cmath>
#include <numeric>
#include <random>

#include "io/read.hpp"
#include "solver/ewald_reference.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

constexpr Vector3 cube{1, 1, 1};

/// In a box from the origin, with a total mass of 1. Each is moved at random by up to half of
/// `jitter` spacings each way.
Particles jittered_lattice(int side, double jitter) {
  std::mt19937_64 bits(side);
  Particles lattice;
  for (int k = 0; k < side * side * side; ++k) {
    auto const place = [&](int index) {
      return (index + 0.3 + jitter * (std::ldexp(bits() >> 11, -53) - 0.5)) / side;
    };
    add(lattice, {place(k % side), place(k / side % side), place(k / side / side)},
        std::pow(side, -3));
  }
  return lattice;
}

Evaluation check_mesh(Particles const& particles, SolverOptions const& options) {
  Solution const solution = solve(particles, options);
  CHECK(solution.report.method == Method::mesh);
  CHECK(solution.report.audit.has_value());
  Errors const errors = periodic_errors_of(solution.forces, particles, options);
  CHECK(errors.p99 <= options.accuracy);
  CHECK(errors.max < 20 * options.accuracy);
  CHECK(errors.potential_p99 <= options.accuracy);
  return solution.report;
}

TEST_CASE("An even box goes to the mesh, which keeps the promise") {
  double const accuracy = GENERATE(1e-2, 1e-3, 1e-4);
  CAPTURE(accuracy);
  Evaluation const report =
      check_mesh(make_set("uniform", 2000), {.accuracy = accuracy, .box = cube});
  CHECK(report.precision == Precision::mixed);
}

TEST_CASE("The mesh turns to double for fine accuracies") {
  SolverOptions const options =
      GENERATE(SolverOptions{.accuracy = 1e-5, .box = cube},
               SolverOptions{.accuracy = 1e-7, .precision = Precision::double_, .box = cube});
  CHECK(check_mesh(make_set("uniform", 600), options).precision == Precision::double_);
}

TEST_CASE("The mesh takes any shape of box, in any units", "[one-width]") {
  Vector3 const sides = GENERATE(Vector3{1, 1.7, 2.5}, Vector3{4e25, 1e25, 1.1e25});
  bool const is_centred = GENERATE(true, false);
  Particles particles = make_set("uniform", 1500);
  for (Vector3& position : particles.positions) {
    for (int axis = 0; axis < 3; ++axis)
      position[axis] = (position[axis] + (is_centred ? 0 : 0.5)) * sides[axis];
  }
  for (double& mass : particles.masses) mass *= sides[0] * sides[0];
  check_mesh(particles, {.box = sides});
}

TEST_CASE("The mesh takes unequal masses and softenings") {
  Particles particles = make_set("uniform", 1500);
  for (std::size_t row = 0; row < particles.size(); ++row) {
    particles.masses[row] *= std::array{0.0, 0.2, 1.0, 6.0, 1e-6, 1.0, 1.0}[row % 7];
    particles.softenings.push_back(std::array{0.0, 0.004, 0.04}[row % 3]);
  }
  particles.masses[0] = 0.05;
  check_mesh(particles, {.method = Method::mesh,
                         .pair_softening = GENERATE(PairSoftening::max, PairSoftening::mean),
                         .box = cube});
}

TEST_CASE("The mesh resolves close pairs, also across a face of the box") {
  Particles particles = jittered_lattice(10, 1);
  double const softening = GENERATE(0.0, 1e-12, 1e-5);
  // The reference samples every fifth row.
  for (int pair = 1; pair <= 12; ++pair) {
    Vector3& first = particles.positions[5 * pair];
    double const gap = std::pow(10.0, -1 - 0.8 * pair);
    if (pair % 2 == 0) first[pair % 3] = 1 - gap / 4;
    particles.positions[5 * pair + 1] = {first[0] + gap, first[1] + 0.5 * gap, first[2] + gap};
  }
  // The reference has no answer for these two themselves.
  if (softening > 0) particles.positions[102] = particles.positions[101];
  check_mesh(particles, {.softening = softening, .box = cube});
}

TEST_CASE("The mesh takes a short softening by Plummer's kernel") {
  Particles particles = jittered_lattice(10, 1);
  bool const are_equal = GENERATE(true, false);
  for (std::size_t row = 0; row < particles.size(); ++row) {
    particles.softenings.push_back(are_equal || row % 3 == 0 ? 1e-4 : 2e-5);
  }
  for (int pair = 1; pair <= 12; ++pair) {
    particles.positions[5 * pair + 1] = particles.positions[5 * pair];
    particles.positions[5 * pair + 1][pair % 3] += std::pow(3.0, -2 - pair);
  }
  check_mesh(particles, {.kernel = Kernel::plummer, .box = cube});
}

TEST_CASE("The mesh names two unsoftened particles at one point") {
  Particles particles = make_set("uniform", 1000);
  particles.positions[700] = particles.positions[20];
  particles.masses[20] = GENERATE(1e-3, 1e-25);
  particles.masses[700] = 0;
  CHECK_THROWS_WITH(solve(particles, {.method = Method::mesh, .box = cube}),
                    ContainsSubstring("(row 21) and id 700 (row 701) are at the same position"));
  particles.masses[20] = 0;
  CHECK_NOTHROW(solve(particles, {.method = Method::mesh, .box = cube}));
}

TEST_CASE("The mesh gives the potential energy as promised", "[one-width]") {
  Particles const particles = GENERATE(jittered_lattice(9, 0.1), make_set("clustered", 700));
  SolverOptions const options{.method = Method::mesh, .softening = 0.003, .box = cube};
  std::vector<std::size_t> rows(particles.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Force> const exact = ewald_forces(particles, options, rows);
  double energy = 0;
  for (std::size_t const row : rows) energy += 0.5 * particles.masses[row] * exact[row].potential;
  CHECK_THAT(solve(particles, options).potential_energy,
             WithinAbs(energy, 1e-4 * std::max(std::abs(energy), 0.01)));
}

TEST_CASE("A lattice stays under its floor on the mesh, for a bounded price", "[one-width]") {
  int const side = GENERATE(8, 13, 32);
  Particles const lattice = jittered_lattice(side, 0);
  Solution const solution = solve(lattice, {.box = cube});
  CHECK(solution.report.method == Method::mesh);
  double largest = 0;
  for (Force const& force : solution.forces) largest = std::max(largest, norm(force.acceleration));
  CHECK(largest < 1e-3 * 1e-3);
  // The lattice is a smaller box, less the particle's own images in the large one.
  CHECK_THAT(solution.forces[5].potential,
             WithinAbs(2.837297479 * (side - 1) * std::pow(side, -3), 1e-4 * 0.02));
  CHECK(solution.report.pair_interactions <
        5 * solve(make_set("uniform", lattice.size()), {.box = cube}).report.pair_interactions);
}

TEST_CASE("A glass keeps the promise on the mesh", "[data]") {
  check_mesh(io::read_snapshot(data_file("hdf5/swift_glassCube_16.hdf5")).particles,
             {.softening = 0, .box = cube});
}

TEST_CASE("The mesh audits itself when the field weakens", "[one-width]") {
  SolverOptions const options{.box = cube};
  Solver solver(options);
  solver.set_particles(jittered_lattice(12, 1));
  CHECK(solver.evaluate().audit.has_value());
  CHECK(!solver.evaluate().audit.has_value());
  Particles const calm = jittered_lattice(12, 0.01);
  solver.move_particles(calm.positions);
  CHECK(solver.evaluate().method == Method::mesh);
  CHECK(periodic_errors_of(solver.forces(), calm, options).p99 <= options.accuracy);
}

TEST_CASE("What does not suit the mesh is left to the tree", "[one-width]") {
  CHECK(solve(make_set("plummer", 8000), {.box = Vector3{60, 60, 60}}).report.method ==
        Method::fmm);
  Particles const even = make_set("uniform", 600);
  SolverOptions options{.kernel = Kernel::plummer, .softening = 1e-3, .box = cube};
  CHECK(solve(even, options).report.method == Method::fmm);
  options.method = Method::mesh;
  CHECK_THROWS_WITH(solve(even, options), ContainsSubstring("Plummer"));
  CHECK_THROWS_WITH(solve(even, {.method = Method::mesh}), ContainsSubstring("--box"));
  CHECK_THROWS_WITH(solve(even, {.method = Method::mesh, .order = 4, .box = cube}),
                    ContainsSubstring("--order"));
  CHECK_THROWS_WITH(solve(even, {.method = Method::mesh, .softening = 0.175, .box = cube}),
                    ContainsSubstring("--softening"));
}

TEST_CASE("The mesh serves even a few particles if it is asked to", "[one-width]") {
  check_mesh(make_set("uniform", GENERATE(2, 30)), {.method = Method::mesh, .box = cube});
}

}  // namespace
}  // namespace infall::test
