#pragma once

#include <functional>

#include "cli/report.hpp"
#include "setup/analysis_settings.hpp"
#include "setup/ensemble/settings.hpp"
#include "setup/settings.hpp"

namespace infall::cli {

inline constexpr int status_failure = 1;
/// EX_TEMPFAIL, which tells a job script to run the same command again.
inline constexpr int status_unfinished = 75;

struct Command {
  std::string name;
  std::string summary;
  setup::Options options;
  /// Owns the settings that `options` point into. Prints the result, and returns the exit status.
  std::function<int()> action;
};

/// All that take a settings file.
std::vector<Command> all_commands();

/// From now until the program ends, so that a signal just after a run's last step does no harm.
void catch_stop_signals();

/// From now on, the process keeps the host memory that it frees. Each snapshot and checkpoint then
/// uses the pages of the last, since new ones cost more than filling them does.
void keep_freed_memory();

Report forces_command(setup::ForcesSettings settings);
Report run_command(setup::RunSettings settings);
Report ensemble_command(setup::EnsembleRunSettings settings);
Report density_command(setup::DensitySettings settings);
Report groups_command(setup::GroupsSettings settings);
Report spectrum_command(setup::SpectrumSettings settings);
Report binaries_command(setup::BinariesSettings settings);
Report plot_command(setup::PlotSettings settings);

// These work on a machine without the device, but for the starts that need a Fourier transform.
Report info_command(setup::InfoSettings settings);
Report ic_command(setup::IcSettings settings);
Report convert_command(setup::ConvertSettings settings);
Report query_command(setup::QuerySettings settings);

}  // namespace infall::cli
