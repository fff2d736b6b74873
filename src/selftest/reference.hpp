#pragma once

// Answers in double, on the host. They share no code with the kernels that they judge.

#include <infall/solver.hpp>
#include <vector>

namespace infall::selftest {

double norm(Vector3 const& vector);

/// The length that the options give to a particle.
double softening_of(Particles const& particles, SolverOptions const& options, std::size_t row);

/// The field at a point with a softening of its own, leaving out the source in row `skipped`.
Force reference_force(Particles const& sources, SolverOptions const& options, Vector3 const& point,
                      double softening, std::size_t skipped);

/// Ewald's sum as the textbooks have it, with another split than the solver's, at the particles in
/// `rows` and in the options' box. Softening applies to the nearest image.
std::vector<Force> ewald_forces(Particles const& particles, SolverOptions const& options,
                                std::vector<std::size_t> const& rows);

/// The positions after `steps` classical Runge-Kutta steps that add up to `time`.
std::vector<Vector3> reference_orbits(Particles particles, SolverOptions const& options,
                                      double time, int steps);

}  // namespace infall::selftest
