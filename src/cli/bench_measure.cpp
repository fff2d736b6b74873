#include "cli/bench_measure.hpp"

#include <algorithm>
#include <chrono>
#include <infall/simulation.hpp>
#include <vector>

#include "core/bandwidth.hpp"
#include "models/benchmark_sets.hpp"

namespace infall::cli {
namespace {

/// Doubles the particles until a sum lasts long enough to fill any device, and keeps the best rate.
double direct_sum_rate(Precision precision) {
  constexpr double enough_seconds = 0.15;
  Solver solver({.method = Method::direct,
                 .precision = precision,
                 .kernel = Kernel::plummer,
                 .softening = models::benchmark_softening});
  double best_rate = 0;
  double seconds = 0;
  for (std::size_t count = 4096; seconds < enough_seconds; count *= 2) {
    solver.set_particles(models::benchmark_set("uniform", count));
    seconds =
        std::min({solver.evaluate().seconds, solver.evaluate().seconds, solver.evaluate().seconds});
    auto const size = static_cast<double>(count);
    best_rate = std::max(best_rate, size * size / seconds);
  }
  return best_rate;
}

}  // namespace

DeviceLimits measure_limits(Precision precision) {
  return {.pairs_per_second = direct_sum_rate(precision),
          .copy_bytes_per_second = copy_bandwidth()};
}

ForceMeasurement measure_forces(Particles const& particles, SolverOptions const& options,
                                int repeats) {
  Solver solver(options);
  solver.set_particles(particles);
  double const first_seconds = solver.evaluate().seconds;
  std::vector<Evaluation> evaluations(repeats);
  std::ranges::generate(evaluations, [&] { return solver.evaluate(); });
  std::ranges::sort(evaluations, {}, &Evaluation::seconds);
  return {first_seconds, evaluations[repeats / 2], solver.check()};
}

double measure_step(Particles const& particles, SolverOptions const& options, int steps) {
  // So short that the set keeps its shape.
  constexpr double time_step = 1e-9;
  Simulation simulation(particles, {.gravity = options, .time_step = time_step});
  // A step may return before its last kick is done. After this one, each waits for such a kick.
  simulation.step_towards(1);

  std::vector<double> seconds(steps);
  std::ranges::generate(seconds, [&] {
    auto const start = std::chrono::steady_clock::now();
    simulation.step_towards(1);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
  std::ranges::sort(seconds);
  return seconds[steps / 2];
}

}  // namespace infall::cli
