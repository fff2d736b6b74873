#pragma once

#include <functional>
#include <infall/snapshot.hpp>

#include "io/write.hpp"
#include "setup/settings.hpp"

namespace infall::cli {

/// Collective. Runs `work` on rank 0, and throws its error on all ranks.
void on_first_rank(std::function<void()> const& work);

/// Reads this rank's share of the input, and logs the reader's notes.
Snapshot read_input(setup::FileSettings const& settings,
                    Communicator const& ranks = Communicator::world());

/// The output file, once it is known to be writable and not to be one of the inputs. Collective.
io::Destination checked_destination(setup::FileSettings const& settings,
                                    std::vector<std::string> more_inputs = {});

/// Collective. Notes what the snapshot has that the output cannot hold, and returns those things.
std::vector<std::string> log_losses(io::Destination const& destination, Snapshot const& snapshot);

}  // namespace infall::cli
