#include "cli/bench/bench_measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <infall/simulation.hpp>
#include <vector>

#include "core/bandwidth.hpp"
#include "gravity/accuracy/percentiles.hpp"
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

double median_step(Simulation& simulation, int steps) {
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

std::vector<double> accelerations_of(Particles const& particles, SolverOptions const& options) {
  Solver solver(options);
  solver.set_particles(particles);
  std::vector<double> sizes;
  for (auto const& [a, potential] : solver.forces()) sizes.push_back(std::hypot(a[0], a[1], a[2]));
  return sizes;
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
  return median_step(simulation, steps);
}

SubstepMeasurement measure_substep(Particles particles, SolverOptions options, int steps,
                                   double share) {
  // Steps go as sqrt(softening / |a|), so softenings far too small to matter can set the rungs.
  constexpr double softening = 1e-14;
  options.kernel = Kernel::spline;
  options.softening = softening;
  particles.softenings = accelerations_of(particles, options);
  options.softening.reset();
  std::vector<double> sizes = particles.softenings;
  double const threshold = quantile(sizes, 1 - share);
  // The chosen take a step of an eighth.
  for (double& own : particles.softenings)
    own *= softening / threshold / (own > threshold ? 64 : 1);

  constexpr double eta = 1e-3;
  double const big_step = 0.75 * eta * std::sqrt(1.4 * softening / threshold);
  auto const simulation = [&](double time_step) {
    return Simulation(particles, {.gravity = options,
                                  .time_step = time_step,
                                  .stepping = Stepping::acceleration,
                                  .eta = eta});
  };
  SubstepMeasurement measured;
  {
    Simulation whole = simulation(big_step / 8);
    measured.whole_seconds = median_step(whole, steps);
  }
  Simulation blocks = simulation(big_step);
  double const extra_seconds = median_step(blocks, steps) - measured.whole_seconds;
  auto const big_steps = static_cast<double>(blocks.steps());
  double const partial = static_cast<double>(blocks.substeps()) / big_steps - 1;
  if (partial == 0) return measured;
  measured.seconds = extra_seconds / partial;
  measured.active_share = (static_cast<double>(blocks.particle_steps()) / big_steps /
                               static_cast<double>(sizes.size()) -
                           1) /
                          partial;
  return measured;
}

}  // namespace infall::cli
