#pragma once

#include <infall/run.hpp>
#include <optional>

#include "setup/settings.hpp"

namespace infall::runner {

/// Collective. Starts or resumes a run, from `start` if there is one and else from the settings'
/// input. The settings come back with what was in force.
RunResult run_in_folder(setup::RunSettings& settings, std::optional<Snapshot> start,
                        RunControl const& control, Communicator const& ranks);

}  // namespace infall::runner
