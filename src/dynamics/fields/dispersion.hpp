#pragma once

#include <span>
#include <vector>

#include "dynamics/fields/field_set.hpp"

namespace infall {

struct DispersionTable {
  double least_log_radius;
  std::vector<Dispersion> rows;  ///< Empty if there is no matter.
};

/// From the isotropic Jeans equation of a body's parts, when fully grown. It is solved along a
/// line at 45 degrees to the plane, which averages over a flattened body, as galpy does.
DispersionTable dispersions_of(std::span<FieldPart const> parts);

}  // namespace infall
