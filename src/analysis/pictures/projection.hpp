#pragma once

#include <vector>

#include "analysis/pictures/frame.hpp"

namespace infall::analysis {

/// The mass per area in each pixel, row by row from the bottom, of all ranks' particles. Each is
/// spread as far as its `neighbours` nearest of its own type on its own rank; unset, that number
/// suits the type's size. `box` makes the space periodic.
std::vector<double> project(Particles const& share, std::optional<Vector3> const& box,
                            Frame const& frame, std::optional<int> neighbours,
                            Communicator const& ranks);

}  // namespace infall::analysis
