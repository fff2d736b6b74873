#pragma once

#include <infall/particles.hpp>
#include <optional>
#include <vector>

#include "analysis/matter.hpp"

namespace infall::analysis {

/// How far a particle's kernel reaches.
struct Smoothing {
  int neighbours = 32;             ///< To the farthest of this many, itself included.
  std::optional<double> radius{};  ///< The same for all, in place of `neighbours`.
};

/// For each of the rank's particles, in their order.
struct Densities {
  std::vector<double> values;  ///< Infinite where the kernel holds mass but has no width.
  std::vector<double> radii;
};

/// Collective. The sum of m W(r) over each particle's neighbours, with a cubic spline for W. `box`
/// makes the space periodic.
Densities smoothed_densities(Matter const& matter, std::optional<Vector3> const& box,
                             Smoothing const& smoothing);

}  // namespace infall::analysis
