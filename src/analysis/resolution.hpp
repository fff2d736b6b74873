#pragma once

#include <infall/particles.hpp>

namespace infall::analysis {

/// The mean mass of the particles that resolve a simulation best, or 0 if none has a mass. They are
/// those no heavier than the lightest kind of dark matter, so a zoom's boundary is left out, and
/// gas and stars count as they do in a plain box. A kind is a run of masses without a gap that has
/// at least 1% of the dark matter's particles, and at least 16.
double resolved_particle_mass(Particles const& particles);

}  // namespace infall::analysis
