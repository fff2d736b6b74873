#pragma once

#include <cstddef>
#include <filesystem>
#include <infall/solver.hpp>
#include <string>
#include <vector>

namespace infall::cli {

/// Every set is run at every count with every solver.
struct BenchPlan {
  std::vector<std::string> sets;
  std::vector<std::size_t> counts{};
  std::vector<SolverOptions> solvers{};  ///< Of one precision, each with a softening.
  int repeats = 1;
  int steps = 0;
  double active = 0;               ///< The share of particles in a timed sub-step. Zero: none.
  std::filesystem::path output{};  ///< Empty: none.
  bool json = false;
};

/// Prints a table or JSON. perf/results_file.py reads the JSON.
void run_benchmarks(BenchPlan const& plan);

/// Likewise, for the Hermite integrators at the plan's counts.
void run_hermite_benchmarks(BenchPlan const& plan);

/// Writes the plan's sets for other codes to read. Does not start the device.
void save_benchmark_sets(BenchPlan const& plan, std::filesystem::path const& folder);

}  // namespace infall::cli
