#pragma once

#include <infall/simulation.hpp>

#include "core/ranks/communicator.hpp"

namespace infall {

/// Collective. `options`, with an integrator and steps that suit the particles in place of
/// `automatic`.
SimulationOptions with_method_chosen(SimulationOptions options, Particles const& share,
                                     Communicator const& ranks);

}  // namespace infall
