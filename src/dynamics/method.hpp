#pragma once

#include <infall/simulation.hpp>

#include "core/ranks/communicator.hpp"

namespace infall {

/// Collective. `options`, with an integrator and steps that suit the particles in place of
/// `automatic`.
SimulationOptions with_method_chosen(SimulationOptions options, Particles const& share,
                                     Communicator const& ranks);

/// Collective. Whether the particles step by acceleration, and are many, softened and of like
/// masses, in no outside field. Then a step that is too long for any kind of them shows in the
/// total energy.
bool does_energy_see_all(SimulationOptions const& options, Particles const& share,
                         Communicator const& ranks);

}  // namespace infall
