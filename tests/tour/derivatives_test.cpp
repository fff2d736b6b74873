// The kernels of tides and gradients, on problems small enough for compute-sanitizer.

#include <infall/ranks.hpp>
#include <infall/solver.hpp>
#include <numbers>

#include "solver/sets.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

TEST_CASE("The trace of a tide is that of the background", "[derivatives][ranks]") {
  // The mesh's accuracies choose different windows.
  auto const [method, accuracy] = GENERATE(table<Method, double>(
      {{Method::fmm, 1e-2}, {Method::mesh, 1e-2}, {Method::mesh, 1e-3}, {Method::mesh, 1e-4}}));
  Precision const precision = GENERATE(Precision::mixed, Precision::double_);
  CAPTURE(method, accuracy, precision);
  Ranks const ranks = Ranks::world();
  Particles const all = make_set("uniform", 200);
  std::size_t const count = all.size() / ranks.size();
  Solver solver(
      {.accuracy = accuracy, .method = method, .precision = precision, .box = Vector3{1, 1, 1}},
      ranks);
  solver.set_particles(std::span(all.positions).subspan(count * ranks.rank(), count),
                       std::span(all.masses).first(count));
  // The last goes without an audit.
  for (int call = 0; call < 5; ++call) solver.evaluate_with_tides();
  std::vector<double> tides(9 * count);
  solver.write_tides({tides.data(), count, 9});
  CHECK_THAT(tides[0] + tides[4] + tides[8], WithinRel(4 * std::numbers::pi, 30 * accuracy));
}

TEST_CASE("Tides at points and gradients follow from the forces", "[derivatives]") {
  auto const [precision, softening] = GENERATE(table<Precision, double>(
      {{Precision::mixed, 0}, {Precision::mixed, 0.3}, {Precision::double_, 0.3}}));
  CAPTURE(precision, softening);
  // Fewer would get their gradients in double.
  Particles const particles = make_set("uniform", 2100);
  Solver solver(
      {.accuracy = 1e-2, .method = Method::fmm, .precision = precision, .softening = softening});
  solver.set_particles(particles);
  std::vector<Vector3> const far{{100, 0, 0}};
  std::array<double, 9> tide{};
  solver.write_tides_at(far, {tide.data(), 1, 9});
  CHECK_THAT(tide[0], WithinRel(2e-6, 0.1));

  // With the masses as the potentials' cotangents, the gradient by a mass is its potential.
  std::vector<double> by_mass(particles.size());
  solver.write_gradients({{}, particles.masses}, {{}, by_mass});
  solver.evaluate_with_tides();
  CHECK_THAT(by_mass[0], WithinRel(solver.forces()[0].potential, 0.1));
}

}  // namespace
}  // namespace infall::test
