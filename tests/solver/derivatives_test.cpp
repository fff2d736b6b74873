// Tides and gradients, against sums over all pairs. tests/python has the spline, boxes and ranks.

#include <algorithm>
#include <cmath>
#include <infall/solver.hpp>

#include "solver/sets.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

struct ExactDerivatives {
  std::array<double, 9> tide{};
  Vector3 by_position{};
  double by_mass = 0;
};

/// With Plummer's kernel, where `u` and `w` are the cotangents of accelerations and potentials.
ExactDerivatives exact_derivatives(Particles const& particles, double softening,
                                   std::vector<Vector3> const& u, std::vector<double> const& w,
                                   std::size_t i) {
  ExactDerivatives sums;
  std::vector<double> const& m = particles.masses;
  for (std::size_t j = 0; j < particles.size(); ++j) {
    if (j == i) continue;
    Vector3 d;
    for (int a = 0; a < 3; ++a) d[a] = particles.positions[i][a] - particles.positions[j][a];
    double const f = 1 / std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening * softening);
    sums.by_mass -= w[j] * f;
    for (int a = 0; a < 3; ++a) {
      sums.by_mass += u[j][a] * d[a] * f * f * f;
      sums.by_position[a] += (m[j] * w[i] + m[i] * w[j]) * d[a] * f * f * f;
      for (int b = 0; b < 3; ++b) {
        double const second = (3 * d[a] * d[b] * f * f - (a == b ? 1 : 0)) * f * f * f;
        sums.tide[3 * a + b] += m[j] * second;
        sums.by_position[a] += second * (m[j] * u[i][b] - m[i] * u[j][b]);
      }
    }
  }
  return sums;
}

double error_in_norm(double const* found, std::span<double const> exact) {
  double error = 0;
  double size = 0;
  for (double const value : exact) {
    error = std::hypot(error, *found++ - value);
    size = std::hypot(size, value);
  }
  return error / size;
}

TEST_CASE("Tides and gradients keep their promise") {
  Particles const particles = make_set(GENERATE("plummer", "clustered", "binaries"), 4000);
  double const softening = GENERATE(0.0, 0.3);
  std::size_t const count = particles.size();
  std::vector<Vector3> const u = make_set("uniform", count).positions;
  std::vector<double> w(count);
  for (std::size_t row = 0; row < count; ++row) w[row] = u[count - 1 - row][0];
  CAPTURE(softening);

  Solver solver({.method = Method::fmm, .kernel = Kernel::plummer, .softening = softening});
  solver.set_particles(particles);
  std::vector<double> tides(9 * count);
  std::vector<Vector3> by_position(count);
  std::vector<double> by_mass(count);
  for (Evaluation const& report :
       {solver.write_gradients({u, w}, {by_position, by_mass}), solver.evaluate_with_tides()}) {
    CHECK(report.precision == Precision::mixed);
    CHECK(report.cell_cell_interactions > 0);
  }
  solver.write_tides({tides.data(), count, 9});
  CHECK(solver.check().p99 <= 1e-3);

  constexpr int samples = 1000;
  std::array<int, 3> misses{};
  std::vector<ExactDerivatives> exact;
  std::vector<double> sizes;
  for (std::size_t row = 0; row < samples; ++row) {
    exact.push_back(exact_derivatives(particles, softening, u, w, row));
    sizes.push_back(std::abs(exact.back().by_mass));
  }
  std::ranges::sort(sizes);
  for (std::size_t row = 0; row < samples; ++row) {
    auto const& [tide, position, mass] = exact[row];
    std::array const errors{
        error_in_norm(&tides[9 * row], tide), error_in_norm(by_position[row].data(), position),
        std::abs(by_mass[row] - mass) / std::max(std::abs(mass), sizes[samples / 2])};
    for (int k = 0; k < 3; ++k) misses[k] += errors[k] <= 1e-2 ? 0 : 1;
  }
  CAPTURE(misses);
  CHECK(std::ranges::max(misses) <= samples / 100);
}

TEST_CASE("Forces that come with tides keep their own promise", "[one-width]") {
  Particles particles = make_set(GENERATE("hernquist", "clustered", "binaries"), 5000);
  double const accuracy = GENERATE(1e-2, 2e-5);
  Solver solver({.accuracy = accuracy, .method = Method::fmm, .softening = GENERATE(0.0, 0.1)});
  solver.set_particles(particles);
  Evaluation const first = solver.evaluate_with_tides();
  CHECK((first.audit && first.tide_audit));
  CHECK(solver.check(1000).p99 <= accuracy);

  // Each particle takes another's place, so that every estimate is wrong.
  std::ranges::reverse(particles.positions);
  solver.move_particles(particles.positions);
  CHECK(solver.evaluate_with_tides().tide_audit);
  CHECK(solver.check(1000).p99 <= accuracy);
}

TEST_CASE("A time loop spares its audits of tides, and forces alone get their own", "[one-width]") {
  Solver solver({.method = Method::fmm});
  solver.set_particles(make_set("plummer", 5000));
  int audits = 0;
  for (int call = 0; call < 10; ++call) {
    Evaluation const report = solver.evaluate_with_tides();
    audits += report.tide_audit ? 1 : 0;
    CHECK(report.audit.has_value() == report.tide_audit.has_value());
  }
  CHECK((audits >= 2 && audits <= 5));
  CHECK(solver.evaluate().audit);
}

TEST_CASE("A tree that was built for other points is audited at the particles", "[one-width]") {
  // One of these takes the direct sum in a first call and the tree in the next, on a CPU or a GPU.
  int changes_of_method = 0;
  for (std::size_t const count : {3000, 17'000}) {
    Solver solver;
    solver.set_particles(make_set("plummer", count));
    Method const first = solver.evaluate().method;
    CHECK(solver.forces_at(make_set("uniform", 200).positions).size() == 200);
    Evaluation const second = solver.evaluate();
    if (second.method == first) continue;
    ++changes_of_method;
    CHECK(second.audit);
  }
  CHECK(changes_of_method == 1);
}

TEST_CASE("A lone particle's bucket does not make the backward pass dear", "[one-width]") {
  Particles const particles = make_set("clustered", 30'000);
  Solver solver({.method = Method::fmm});
  solver.set_particles(particles);
  std::vector<Vector3> const u = make_set("uniform", particles.size()).positions;
  std::vector<Vector3> by_position(particles.size());
  // It has two series, and a stricter tolerance.
  CHECK(solver.write_gradients({u}, {by_position}).cell_cell_interactions <
        4 * solver.evaluate().cell_cell_interactions);
}

TEST_CASE("The mesh gives the tree's tides, for any softenings and for very close pairs") {
  Particles particles = make_set("uniform", 1500);
  bool const is_softened = GENERATE(false, true);
  for (std::size_t row = 0; is_softened && row < particles.size(); ++row)
    particles.softenings.push_back(row % 3 == 0 ? 0.03 : 0.001);
  particles.positions[1] = particles.positions[0];
  particles.positions[1][0] += 1e-9;
  auto const tides_by = [&](Method method, double accuracy) {
    Solver solver({.accuracy = accuracy, .method = method, .box = Vector3{1, 1, 1}});
    solver.set_particles(particles);
    solver.evaluate();
    Evaluation const report = solver.evaluate_with_tides();
    CHECK((report.method == method && report.tide_audit));
    std::vector<double> tides(9 * particles.size());
    solver.write_tides({tides.data(), particles.size(), 9});
    return tides;
  };
  std::vector<double> const found = tides_by(Method::mesh, 1e-3);
  std::vector<double> const finer = tides_by(Method::fmm, 1e-4);
  std::vector<double> errors;
  for (std::size_t first = 0; first < found.size(); first += 9)
    errors.push_back(error_in_norm(&found[first], {&finer[first], 9}));
  CHECK(std::max(errors[0], errors[1]) <= 1e-2);
  CHECK(std::ranges::count_if(errors, [](double error) { return !(error <= 1e-2); }) <= 15);
}

TEST_CASE("Tides refuse particles at one point, as forces do", "[one-width]") {
  Particles particles = make_set("plummer", 5000);
  Solver solver({.method = Method::fmm});
  solver.set_particles(particles);
  solver.evaluate_with_tides();
  particles.positions[40] = particles.positions[2];
  solver.move_particles(particles.positions);
  CHECK_THROWS_WITH(solver.evaluate_with_tides(), ContainsSubstring("same position"));
}

TEST_CASE("Tides and gradients refuse what they cannot serve", "[one-width]") {
  Solver solver({.box = Vector3{9, 9, 9}});
  solver.set_particles(make_set("uniform", 10));
  std::vector<Vector3> rows(10);
  CHECK_THROWS_WITH(solver.write_tides(rows), ContainsSubstring("tides"));
  CHECK_THROWS_WITH(solver.write_gradients({rows}, {rows}), ContainsSubstring("open boundaries"));
}

}  // namespace
}  // namespace infall::test
