#pragma once

#include <infall/particles.hpp>
#include <optional>
#include <span>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall::analysis {

/// Where the mass is, with open boundaries.
struct Shape {
  Vector3 centre_of_mass{};
  Vector3 velocity{};  ///< Of the centre of mass.
  /// The least radius about the centre of mass that holds at least half of the mass.
  double half_mass_radius = 0;
};

/// Of all ranks' particles, on the host. Unset if they have no mass.
std::optional<Shape> measure_shape(Particles const& share, Communicator const& ranks);

/// The least radii about `centre` that hold so many percent of all ranks' mass, which is positive.
std::vector<double> radii_holding(std::span<int const> percents, Particles const& share,
                                  Vector3 const& centre, Communicator const& ranks);

}  // namespace infall::analysis
