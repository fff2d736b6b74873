#pragma once

#include "solver/reference.hpp"

namespace infall::test {

using selftest::ewald_forces;

/// Of evenly spaced particles, relative to the larger of a particle's own field and the median
/// acceleration or the rms potential.
Errors periodic_errors_of(std::vector<Force> const& forces, Particles const& particles,
                          SolverOptions const& options, std::size_t samples = 200);

}  // namespace infall::test
