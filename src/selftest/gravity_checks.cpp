#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "dynamics/hermite/sum/derivative_sum.hpp"
#include "models/benchmark_sets.hpp"
#include "models/model.hpp"
#include "selftest/check.hpp"
#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

constexpr std::size_t force_samples = 256;

double solver_error(Particles const& particles, SolverOptions const& options) {
  Solver solver(options);
  solver.set_particles(particles);
  Evaluation const report = solver.evaluate();
  if (options.method != Method::direct) require_precision(report, options.precision);
  return sampled_force_error(solver.forces(), particles, options, 0, force_samples);
}

Check solver_check(std::string name, double bound, std::string_view set, std::size_t count,
                   SolverOptions const& options) {
  return {std::move(name), bound,
          [=] { return solver_error(models::benchmark_set(set, count), options); }};
}

/// A fixed opening angle leaves the solver no way to make up for a wrong term.
Checks expansion_checks() {
  struct Expansions {
    Precision precision;
    int order;
    double bound;
    double softened_bound;
  };
  constexpr Expansions compiled[] = {
      {Precision::mixed, 3, 1e-3, 2e-3},   {Precision::mixed, 4, 4e-4, 6e-4},
      {Precision::mixed, 5, 1e-4, 2e-4},   {Precision::mixed, 6, 1e-4, 2e-4},
      {Precision::double_, 5, 1e-4, 2e-4}, {Precision::double_, 7, 1e-4, 2e-4}};
  Checks checks;
  for (Expansions const& each : compiled) {
    std::string const name = fmt::format("multipole method, order {}{}", each.order,
                                         each.precision == Precision::mixed ? "" : ", double");
    SolverOptions options{
        .method = Method::fmm, .theta = 0.4, .order = each.order, .precision = each.precision};
    checks.push_back(solver_check(name, each.bound, "uniform", 20'000, options));
    options.softening = 0.06;
    checks.push_back(
        solver_check(name + ", softened", each.softened_bound, "uniform", 20'000, options));
  }
  return checks;
}

double unlike_softenings_error() {
  Particles particles = models::benchmark_set("plummer", 6000);
  for (std::size_t row = 0; row < particles.size(); ++row) {
    particles.softenings.push_back(row % 3 == 0 ? 0.2 : 0.01);
  }
  return solver_error(particles, {.accuracy = 1e-4, .method = Method::fmm});
}

/// Floats cannot resolve pairs this close, which therefore go through double.
double close_pairs_error() {
  Particles particles = models::benchmark_set("uniform", 6000);
  for (std::size_t row = 0; row < particles.size(); row += 2) {
    particles.positions[row + 1] = particles.positions[row];
    particles.positions[row + 1][0] += 1e-9;
  }
  return solver_error(particles, {.method = Method::fmm});
}

double points_error() {
  Particles const sources = models::benchmark_set("plummer", 6000);
  std::vector<Vector3> const points = models::benchmark_set("uniform", force_samples).positions;
  SolverOptions const options{.accuracy = 1e-4, .method = Method::fmm};
  std::vector<Force> exact;
  exact.reserve(points.size());
  for (Vector3 const& point : points) {
    exact.push_back(reference_force(sources, options, point, 0, sources.size()));
  }
  Solver solver(options);
  solver.set_particles(sources);
  return force_error(solver.forces_at(points), exact);
}

double periodic_error(Method method, std::size_t count, double accuracy = 1e-4) {
  Particles const particles = models::benchmark_set("uniform", count);
  SolverOptions const options{.accuracy = accuracy, .method = method, .box = Vector3{1, 1, 1}};
  std::vector<std::size_t> rows(64);
  std::iota(rows.begin(), rows.end(), 0);
  Solver solver(options);
  solver.set_particles(particles);
  return force_error(std::span<Force const>(solver.forces()).first(rows.size()),
                     ewald_forces(particles, options, rows));
}

/// Fewer and more targets take different kernels.
double sums_error(hermite::Derivative derivative, hermite::Arithmetic arithmetic) {
  constexpr int count = 600;
  constexpr double neighbour_radius = 0.3;
  SolverOptions const options{.kernel = Kernel::plummer, .softening = 0.05};
  Particles const stars = models::generate({.model = "plummer", .count = count});
  hermite::DerivativeSum sums(derivative, arithmetic);
  std::vector<hermite::Target> targets;
  std::vector<Force> exact;
  for (int i = 0; i < count; ++i) {
    sums.set_source(i, {.position = stars.positions[i], .mass = stars.masses[i], .id = i});
    targets.push_back({.position = stars.positions[i],
                       .neighbour_radius2 = neighbour_radius * neighbour_radius,
                       .id = i});
    exact.push_back(reference_force(stars, options, stars.positions[i], 0.05, i));
  }
  std::vector<int> neighbours;
  for (int i = 1; i < count; ++i) {
    if (distance(stars.positions[i], stars.positions[0]) < neighbour_radius)
      neighbours.push_back(i);
  }
  sums.predict(0);

  double error = 0;
  for (std::size_t const taken : {16, count}) {
    sums.start(std::span(targets).first(taken), count, 0.05 * 0.05);
    std::vector<Force> found;
    for (hermite::Result const& sum : sums.finish())
      found.push_back({sum.acceleration, sum.potential});
    error = worse(error, force_error(found, std::span(exact).first(taken)));
    if (!std::ranges::equal(sums.neighbours(0), neighbours)) throw Error("wrong neighbours");
  }
  return error;
}

}  // namespace

Checks gravity_checks() {
  SolverOptions const direct{.method = Method::direct};
  SolverOptions const direct_double{.method = Method::direct, .precision = Precision::double_};
  Checks checks{
      solver_check("direct sum", 2e-6, "plummer", 5000, direct),
      solver_check("direct sum, double", 1e-12, "plummer", 5000, direct_double),
      solver_check("direct sum, few particles", 1e-12, "plummer", 100, direct_double),
      solver_check("tree method", 1e-4, "plummer", 6000, {.method = Method::tree, .theta = 0.5})};
  std::ranges::move(expansion_checks(), std::back_inserter(checks));
  using enum hermite::Derivative;
  using enum hermite::Arithmetic;
  checks.insert(
      checks.end(),
      {solver_check("default accuracy", 1e-3, "plummer", 1 << 17, {}),
       {"unlike softenings", 1e-4, unlike_softenings_error},
       {"very close pairs", 1e-6, close_pairs_error},
       {"field at other points", 1e-4, points_error},
       {"periodic box", 1e-4, [] { return periodic_error(Method::fmm, 4000); }},
       // These take the mesh wherever it has an FFT library.
       {"even box", 1e-3, [] { return periodic_error(Method::automatic, 4000, 5e-4); }},
       {"even box, double", 2e-5, [] { return periodic_error(Method::automatic, 4000, 1e-5); }},
       {"periodic box, Ewald sum", 1e-9, [] { return periodic_error(Method::direct, 200); }},
       {"GRAPE sums and neighbours", 2e-6,
        [] { return worse(sums_error(acceleration, single), sums_error(jerk, single)); }}});
  return checks;
}

}  // namespace infall::selftest
