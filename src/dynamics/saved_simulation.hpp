#pragma once

#include <cstdint>
#include <infall/particles.hpp>
#include <vector>

#include "distributed/saved_domain.hpp"

namespace infall {

/// What a simulation remembers besides its particles. The same on all ranks.
struct History {
  double start_time = 0;
  double time = 0;
  double time_step = 1;
  std::uint64_t steps = 0;
  std::uint64_t substeps = 0;
  std::uint64_t particle_steps = 0;
  std::uint64_t last_review = 0;  ///< The sub-step on which the solver last audited itself.

  double first_energy = 0;  ///< Times a^2.
  double energy_scale = 0;
  double escaped_energy = 0;
  double field_work = 0;  ///< The sum of FieldWork::input.
  /// The integral of the comoving potential energy over a, and the work of shrinking softenings.
  double expansion_work = 0;
  /// The change in the energy about the centre of mass that tides do not account for, and its
  /// scale.
  double own_energy_drift = 0;
  double own_energy_scale = 0;
  int eta_halvings = 0;

  // For each size of a system of fast particles: what the solver has learnt, and when.
  std::vector<std::vector<std::uint64_t>> fast_calibrations{};
  std::vector<std::uint64_t> last_fast_reviews{};
};

/// A regularised group. Its numbers are places in the order of all ranks' particles.
struct SavedGroup {
  std::vector<int> members;
  std::vector<int> perturbers;  ///< Any one member stands for another group.
};

/// What a Hermite integrator keeps of a particle besides. The external fields are included. Each
/// member of a group has those of its centre of mass.
struct SavedDerivatives {
  Vector3 acceleration;
  Vector3 jerk;
  Vector3 snap;
  Vector3 crackle;
  double step;  ///< The longest that it may take next.
};

/// Checkpoints store this, so its meaning may only be added to.
struct SavedSimulation {
  History history;
  SavedDomain domain;
  // In the domain's order.
  std::vector<Vector3> velocities;
  std::vector<std::uint8_t> types;
  std::vector<SavedDerivatives> derivatives{};  ///< Empty for leapfrog.
  decltype(Particles::columns) columns{};
  std::vector<SavedGroup> groups{};  ///< The same on all ranks.
};

}  // namespace infall
