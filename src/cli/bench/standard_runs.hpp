#pragma once

#include <cstdint>
#include <filesystem>
#include <infall/run.hpp>
#include <string>
#include <string_view>
#include <vector>

// The whole simulations that `infall bench --runs` times. perf/README.md defines them.
namespace infall::cli {

struct StandardRun {
  std::string_view name;
  std::string_view model;  ///< Of `infall ic`.
  std::uint64_t count;
  double box;  ///< In Mpc/h. Zero: an isolated system.
  RunOptions options;
  bool suits_gpu;
  bool suits_cpu;
};

std::vector<StandardRun> const& standard_runs();

/// Refuses a name that none has.
StandardRun const& standard_run_called(std::string_view name);

/// Makes the start in the folder, and returns its path. A box takes its spectrum from the file of
/// that name, or without one from Eisenstein and Hu's fit.
std::filesystem::path make_start(StandardRun const& standard, std::string const& spectrum,
                                 std::filesystem::path const& folder);

}  // namespace infall::cli
