#pragma once

#include "io/results.hpp"
#include "setup/analysis_settings.hpp"
#include "setup/notes.hpp"

// What every analysis takes from a snapshot besides its particles.
namespace infall::setup {

/// Leaves in the snapshot the box that is in force: that of --box, else that of a file which is
/// cosmological or says that it is periodic.
void settle_analysis_box(Snapshot& snapshot, AnalysisSettings const& settings, Notes& notes);

/// Its time, box, cosmology and units.
io::Facts facts_of(Snapshot const& snapshot);

/// For messages.
inline std::string name_of_input(FileSettings const& settings) {
  return settings.input.empty() ? "the snapshot" : settings.input;
}

}  // namespace infall::setup
