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

struct SubstepMeasurement {
  double seconds = 0;
  double active_share = 0;
  double whole_seconds = 0;  ///< Of a step of all the same particles.
};

/// Block steps in which the `share` of the particles with the largest accelerations take eight
/// steps to the others' one. A sub-step's time is a seventh of what that adds.
SubstepMeasurement measure_substep(Particles particles, SolverOptions options, int steps,
                                   double share);

}  // namespace infall::cli
