#pragma once

#include <infall/solver.hpp>
#include <optional>

#include "core/bodies.hpp"
#include "core/buffer.hpp"
#include "core/ranks/communicator.hpp"
#include "gravity/intake.hpp"

namespace infall {

std::optional<Box<double>> box_from(SolverOptions const& options, Triple<double> const& corner);

/// Collective. The options' box, centred on the origin if more particles lie in it so, and
/// otherwise with a corner there.
std::optional<Box<double>> place_box(Communicator const& ranks, SolverOptions const& options,
                                     Particles const& particles);
std::optional<Box<double>> place_box(Exec const& exec, Communicator const& ranks,
                                     SolverOptions const& options, ArrayParticles const& particles);

/// Throws InputError if the softening would reach the images.
void check_softening_fits(SolverOptions const& options, double most_softening);

/// Wraps the positions that lie outside the box by more than `slack` times its side.
void wrap_into(Exec const& exec, Box<double> const& box, double slack, Quad<double>* position_mass,
               int count);

}  // namespace infall
