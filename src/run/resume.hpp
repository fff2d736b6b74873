#pragma once

#include "io/checkpoint/checkpoint.hpp"
#include "run/run_loop.hpp"
#include "setup/settings.hpp"

namespace infall::runner {

/// Collective. Refuses an input, given as a snapshot or else named in the settings, that is not the
/// one that the run started from.
void check_same_input(setup::RunSettings const& settings, std::optional<Snapshot> const& given,
                      io::RunRecord const& run, Communicator const& ranks);

/// Fills in what the user left unsaid from the run that is resumed. Refuses a setting that would
/// make it another run.
void adopt_settings(setup::RunSettings& settings, io::RunRecord const& run);

/// Refuses an end that the run, now at `time`, has already left behind.
void check_end_is_ahead(setup::RunSettings const& settings, io::RunRecord const& run, double start,
                        double time);

/// Collective. The input's further fields, which checkpoints leave out. They come from the newest
/// snapshot that can be read, or else from the input. Refuses to go on without them.
io::CarriedFields recover_fields(RunContext const& context, io::RunRecord const& run);

}  // namespace infall::runner
