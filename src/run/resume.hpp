#pragma once

#include "io/checkpoint/checkpoint.hpp"
#include "setup/settings.hpp"

namespace infall::runner {

/// Fills in what the user left unsaid from the run that is resumed. Refuses another input, or a
/// setting that would make it another run.
void adopt_settings(setup::RunSettings& settings, io::RunRecord const& run,
                    std::uint64_t input_mark);

/// Refuses an end that the run, now at `time`, has already left behind.
void check_end_is_ahead(setup::RunSettings const& settings, io::RunRecord const& run, double start,
                        double time);

/// Collective. A number that tells inputs apart, whatever the number of ranks. 0 if there is no
/// file.
std::uint64_t mark_of_file(std::string const& path, Communicator const& ranks);
std::uint64_t mark_of_particles(Particles const& share, Communicator const& ranks);

}  // namespace infall::runner
