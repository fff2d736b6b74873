#pragma once

#include <infall/execution.hpp>
#include <infall/primitives.hpp>

#include "analysis/matter.hpp"
#include "dynamics/resident_particles.hpp"

namespace infall::analysis {

/// Matter as kernels see it. Its velocities may be null, for particles at rest, and its labels, for
/// consecutive rows.
struct MatterView : ResidentParticles {
  double velocity_unit = 1;
  std::uint64_t first_row = 0;

  /// In the whole input.
  [[nodiscard]] INFALL_FUNCTION std::uint64_t row(int i) const {
    return labels != nullptr ? labels[i].row : first_row + i;
  }
  /// The peculiar one, where space expands.
  [[nodiscard]] INFALL_FUNCTION Triple<double> velocity(int i) const {
    return velocities != nullptr ? velocities[i] * velocity_unit : Triple<double>{0, 0, 0};
  }
};

/// Replaces each of these quanta by the sum of those before it, modulo 2^64.
inline void sum_earlier(Exec const& exec, std::uint64_t* quanta, std::size_t count) {
  primitives::ScanPlan<std::uint64_t> plan(count, {.exclusive = true}, {.kokkos_instance = &exec});
  plan.scan({quanta, count}, {quanta, count});
  fence(exec);
}

}  // namespace infall::analysis
