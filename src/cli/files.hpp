#pragma once

#include <functional>
#include <infall/snapshot.hpp>

#include "io/file/files_read.hpp"
#include "io/write.hpp"
#include "setup/settings.hpp"

namespace infall::cli {

/// Collective. Runs `work` on rank 0, and throws its error on all ranks.
void on_first_rank(std::function<void()> const& work);

/// Reads this rank's share of the input, and logs the reader's notes. Refuses an input of which
/// any file is a planned output.
Snapshot read_input(setup::FileSettings const& settings,
                    Communicator const& ranks = Communicator::world());

/// Collective. Refuses files that cannot be written, or that would replace another output, a named
/// input, or the settings file. It must come before `read_input`, which finds the input's other
/// files.
void plan_outputs(io::Paths const& outputs, std::vector<std::string> const& named_inputs);

/// Collective. The output file, planned with any that go beside it.
io::Destination checked_destination(setup::FileSettings const& settings,
                                    std::vector<std::string> more_inputs = {});

/// Collective. Notes what the snapshot has that the output cannot hold, and returns those things.
std::vector<std::string> log_losses(io::Destination const& destination, Snapshot const& snapshot);

}  // namespace infall::cli
