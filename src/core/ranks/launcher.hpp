#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

namespace infall {

/// Whether mpirun, srun or their like started this process as one of several. Otherwise MPI is left
/// alone: it takes a good part of a second to start, and may fail on a login node.
inline bool is_one_of_several_ranks() {
  auto const exceeds_one = [](char const* name) {
    char const* const value = std::getenv(name);
    return value != nullptr && std::string_view(value) != "1";
  };
  constexpr std::array sizes{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                             "SLURM_STEP_NUM_TASKS"};
  for (char const* name : sizes) {
    if (std::getenv(name) != nullptr) return exceeds_one(name);
  }
  // These launchers do not give the size.
  return std::ranges::any_of(std::array{"PMIX_RANK", "PALS_RANKID"},
                             [](char const* name) { return std::getenv(name) != nullptr; });
}

/// This process's number among those that the launcher started on its node, or 0.
inline int launched_rank_on_node() {
  for (char const* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (char const* const value = std::getenv(name)) return std::atoi(value);
  }
  return 0;
}

}  // namespace infall
