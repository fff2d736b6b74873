#include "cli/bench/bench_hermite.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "gravity/accuracy/percentiles.hpp"
#include "models/benchmark_sets.hpp"

namespace infall::cli {
namespace {

constexpr std::size_t binary_stars = 64;
constexpr double binary_separation = 1e-7;

/// Returns the binaries' angular frequency.
double pair_up(Particles& stars) {
  double const mass = stars.masses.front();
  double const frequency = std::sqrt(2 * mass / std::pow(binary_separation, 3));
  stars.velocities.assign(stars.size(), {});
  for (std::size_t i = 0; i < binary_stars; i += 2) {
    stars.masses[i] = stars.masses[i + 1] = mass;
    stars.positions[i + 1] = stars.positions[i];
    stars.positions[i + 1][0] += binary_separation;
    stars.velocities[i][1] = -0.5 * frequency * binary_separation;
    stars.velocities[i + 1][1] = 0.5 * frequency * binary_separation;
  }
  return frequency;
}

struct BigStep {
  double seconds;
  double blocks;
  double star_steps;
};

BigStep time_big_step(Simulation& simulation, double span) {
  std::uint64_t const blocks = simulation.substeps();
  std::uint64_t const star_steps = simulation.particle_steps();
  auto const start = std::chrono::steady_clock::now();
  simulation.advance_to(simulation.time() + span);
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          static_cast<double>(simulation.substeps() - blocks),
          static_cast<double>(simulation.particle_steps() - star_steps)};
}

}  // namespace

HermiteMeasurement measure_hermite(std::size_t count, Integrator integrator, Precision precision,
                                   int repeats) {
  Particles stars = models::benchmark_set("plummer", count);
  double const frequency = pair_up(stars);
  // Any softening leaves the binaries to the block steps.
  Simulation simulation(stars, {.gravity = {.precision = precision,
                                            .kernel = Kernel::plummer,
                                            .softening = 1e-6 * binary_separation},
                                .time_step = 1,
                                .integrator = integrator});
  // The difference between a long big step and a short one is the binaries' blocks alone.
  double const pairs = std::pow(static_cast<double>(count), 2);
  double const pairs_in_a_second = pairs / simulation.last_evaluation().seconds;
  double const affordable = 0.25 * pairs_in_a_second / static_cast<double>(binary_stars * count);
  // A power of two, so that the binaries get the same step, clear of a rung's edge, at any speed.
  double const blocks = std::exp2(std::floor(std::log2(std::clamp(affordable, 256.0, 4096.0))));
  double const span = 0.06 * blocks / frequency;
  time_big_step(simulation, span);

  std::vector<double> full_seconds;
  std::vector<double> block_seconds;
  double block_size = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    BigStep const longer = time_big_step(simulation, span);
    BigStep const shorter = time_big_step(simulation, span / 16);
    full_seconds.push_back(simulation.last_evaluation().seconds);
    block_seconds.push_back((longer.seconds - shorter.seconds) / (longer.blocks - shorter.blocks));
    block_size = (longer.star_steps - shorter.star_steps) / (longer.blocks - shorter.blocks);
  }
  return {pairs / quantile(full_seconds, 0.5), quantile(block_seconds, 0.5), block_size};
}

}  // namespace infall::cli
