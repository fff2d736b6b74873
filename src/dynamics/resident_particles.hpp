#pragma once

#include <cstdint>

#include "core/bodies.hpp"
#include "core/label.hpp"

namespace infall {

/// Device memory that someone else owns, in any order of the particles.
struct ResidentParticles {
  Bodies bodies;                     ///< With the softenings in force.
  Triple<double> const* velocities;  ///< In a comoving run, a^2 dx/dt.
  Label const* labels;
  std::uint8_t const* types;
};

}  // namespace infall
