#pragma once

#include <infall/solver.hpp>

namespace infall::cli {

/// What the device does when it does nothing else.
struct DeviceLimits {
  double pairs_per_second = 0;  ///< Of the direct sum, with accelerations and potentials.
  double copy_bytes_per_second = 0;
};

DeviceLimits measure_limits(Precision precision);

struct ForceMeasurement {
  double first_seconds = 0;
  Evaluation typical;  ///< The repeat of median time.
  ErrorPercentiles error;
};

ForceMeasurement measure_forces(Particles const& particles, SolverOptions const& options,
                                int repeats);

/// The median seconds of a whole leapfrog step.
double measure_step(Particles const& particles, SolverOptions const& options, int steps);

}  // namespace infall::cli
