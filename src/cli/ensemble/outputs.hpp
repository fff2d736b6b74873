#pragma once

#include <infall/ensemble.hpp>
#include <optional>
#include <string>

#include "cli/report.hpp"
#include "setup/ensemble/generator.hpp"

// Every function is collective.
namespace infall::cli {

/// The files of an ensemble. Empty: there is none.
struct EnsembleFiles {
  std::string systems;
  std::string summary;
  std::string log;
  std::string checkpoint;
};

/// Refuses files that cannot be written, or that would replace an input or each other.
EnsembleFiles checked_ensemble_files(setup::EnsembleRunSettings const& settings);

/// Writes the systems and the summary, and adds their statuses and energy errors to the report.
void write_ensemble_results(Ensemble const& systems,
                            std::optional<setup::Generator> const& generator,
                            setup::EnsembleRunSettings const& settings, EnsembleFiles const& files,
                            Report& report);

}  // namespace infall::cli
