#pragma once

#include <span>
#include <vector>

#include "dynamics/fields/field_set.hpp"

namespace infall {

/// What the rows lack, their accelerations and perhaps their velocities, comes from a cubic spline.
std::vector<Knot> knots_through(std::span<Waypoint const> path, Vector3 const& offset);

}  // namespace infall
