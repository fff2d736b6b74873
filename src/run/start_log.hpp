#pragma once

#include <infall/snapshot.hpp>

#include "run/log.hpp"
#include "setup/settings.hpp"

// What the log says of the machine, the settings and the force errors.
namespace infall::runner {

/// Collective. Starts the device, and logs it.
void log_hardware(Log& log, Communicator const& ranks);
/// Also logs the input, the settings in force that are `shown`, and the output if there is one.
void log_start(Log& log, setup::GravitySettings const& settings, io::Provenance shown,
               std::string const& output, Snapshot const& snapshot, Communicator const& ranks);

std::string describe(ErrorPercentiles const& errors);

}  // namespace infall::runner
