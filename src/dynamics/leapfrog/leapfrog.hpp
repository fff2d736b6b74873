#pragma once

#include <optional>

#include "dynamics/conserved_sums.hpp"
#include "dynamics/leapfrog/particle_arrays.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// The length of a kick for each rung. Without rungs, all particles take the first.
struct Kick {
  double by_rung[deepest_rung + 1] = {};

  [[nodiscard]] INFALL_FUNCTION double of(int i, ParticleArrays const& arrays) const {
    return by_rung[arrays.rung != nullptr ? arrays.rung[i] : 0];
  }
};

/// The length of a drift.
struct Drift {
  double deeper;
  double on_first_rung;
};

/// What the external fields will do in a kick of all this rank's particles.
FieldWork field_work_of(Exec const& exec, ReducePlan<FieldWork>& plan, ParticleArrays const& arrays,
                        Kick const& kick);

/// v += a `kick`, and then x += v `drift`, in one pass over memory.
void kick_and_drift(Exec const& exec, ParticleArrays const& arrays, double kick, double drift);

/// x += v `drift`. Unless `is_active` is null, sets those of its `flags` that are of particles on
/// `active_rung` or deeper, and clears the rest.
void drift_and_flag(Exec const& exec, ParticleArrays const& arrays, Drift drift, int active_rung,
                    std::uint8_t* is_active, int flags);

/// v += a `kick`.
void kick_all(Exec const& exec, ParticleArrays const& arrays, Kick const& kick);

/// v += a `kick`, and sums over the result in the same pass. Waits for the device.
std::optional<ConservedSums> kick_and_sum(Exec const& exec, ReducePlan<ConservedSums>& plan,
                                          ParticleArrays const& arrays, Kick const& kick);

}  // namespace infall
