#pragma once

#include <infall/solver.hpp>
#include <string>

#include "cli/report.hpp"

// What the commands that compute say of the machine and the errors.
namespace infall::cli {

/// Starts the device, and logs it.
void log_hardware();

void add_hardware(Report& report);
void add_errors(Report& report, std::string const& key, ErrorPercentiles const& errors);

}  // namespace infall::cli
