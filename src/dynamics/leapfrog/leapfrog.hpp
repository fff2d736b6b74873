#pragma once

#include <optional>

#include "dynamics/conserved_sums.hpp"
#include "dynamics/leapfrog/particle_arrays.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// The length of a kick: by rung, from a table on the device, or else the same for all.
struct Kick {
  double for_all = 0;
  double const* by_rung = nullptr;

  [[nodiscard]] INFALL_FUNCTION double of(int i, ParticleArrays const& arrays) const {
    return by_rung != nullptr ? by_rung[arrays.rung[i]] : for_all;
  }
};

/// What the external fields will do in a kick of all this rank's particles.
FieldWork field_work_of(Exec const& exec, ReducePlan<FieldWork>& plan, ParticleArrays const& arrays,
                        Kick kick);

/// v += a `kick`, and then x += v `drift`, in one pass over memory.
void kick_and_drift(Exec const& exec, ParticleArrays const& arrays, double kick, double drift);

/// x += v `drift`. Flags the particles on `active_rung` or deeper, unless `is_active` is null.
void drift_and_flag(Exec const& exec, ParticleArrays const& arrays, double drift, int active_rung,
                    std::uint8_t* is_active);

/// v += a `kick`, and sums over the result in the same pass. Waits for the device.
std::optional<ConservedSums> kick_and_sum(Exec const& exec, ReducePlan<ConservedSums>& plan,
                                          ParticleArrays const& arrays, Kick kick);

}  // namespace infall
