#pragma once

#include <infall/ensemble.hpp>

#include "cli/ensemble/files.hpp"
#include "cli/report.hpp"
#include "setup/ensemble/input.hpp"

namespace infall::cli {

/// Collective. Writes the systems and the summary, and adds their statuses and energy errors to the
/// report. Where those show that the integration failed, logs why and gives the report status 1.
void write_ensemble_results(Ensemble const& systems, setup::EnsembleInput const& input,
                            setup::EnsembleRunSettings const& settings, EnsembleFiles const& files,
                            Report& report);

}  // namespace infall::cli
