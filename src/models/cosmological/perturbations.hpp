#pragma once

#include <functional>
#include <vector>

#include "models/cosmological/lattice.hpp"

namespace infall::models {

/// What one order's field psi adds to a particle's position and to its peculiar velocity.
struct Growing {
  double displacement;
  double velocity;
};

struct Perturbations {
  /// Of the linear density contrast at a = 1, by the sum of the squares of a wave's numbers.
  std::vector<double> rms_amplitudes;
  Realisation realisation;
  std::vector<Growing> orders;  ///< The first, or the first two.
};

/// Collective. Computes the positions and velocities of this rank's share on the device, and then
/// puts them into the particles that `make_room` gives. The lattice's side is at least 3.
Particles perturb(Lattice const& lattice, Perturbations const& perturbations,
                  std::function<Particles()> const& make_room, Communicator const& ranks);

}  // namespace infall::models
