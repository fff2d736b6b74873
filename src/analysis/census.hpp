#pragma once

#include <cstdint>
#include <span>

#include "core/ranks/communicator.hpp"

namespace infall::analysis {

/// Of all ranks' particles. Its bits do not depend on how they are ordered or shared.
struct Census {
  std::uint64_t count = 0;
  double mass = 0;
  double effective_count = 0;  ///< (sum m)^2 / sum m^2, which sets the shot noise.
  /// The mean mass of the particles that resolve a simulation best, or 0 if none has a mass. They
  /// are those no heavier than the lightest kind of dark matter, so a zoom's boundary is left out,
  /// and gas and stars count as they do in a plain box. A kind is a run of masses without a gap
  /// that has at least 1% of the dark matter's particles, and at least 16.
  double resolved_mass = 0;
};

/// Collective. `heaviest` is the largest mass on any rank, and is positive.
Census take_census(std::span<double const> masses, std::span<std::uint8_t const> types,
                   double heaviest, Communicator const& ranks);

}  // namespace infall::analysis
