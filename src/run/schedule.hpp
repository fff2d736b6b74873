#pragma once

#include <vector>

#include "setup/settings.hpp"

namespace infall::runner {

/// The times of the snapshots after the first, in the order in which the run reaches them.
std::vector<double> snapshot_times(double start, setup::RunSettings const& settings);

/// What steps are even in: the time, or ln a.
double step_coordinate(double time, setup::RunSettings const& settings);

/// The number of big steps, but for those that snapshots split. Refuses too many.
double checked_steps(double start, double time_step, setup::RunSettings const& settings);

}  // namespace infall::runner
