#pragma once

// Calls of the caller's FieldFunction. They throw InputError for values that are not finite.

#include <span>
#include <vector>

#include "dynamics/fields/field_set.hpp"

namespace infall {

std::vector<Force> callers_forces(SimulationOptions const& options, double time,
                                  std::span<PhasePoint<double> const> points);

/// A second call, at points beside the first, measures the tide, from which the steps follow.
std::vector<ExternalPull> callers_pulls(SimulationOptions const& options, double time,
                                        std::span<PhasePoint<double> const> points);

/// The gradient of an acceleration, by its derivatives along the axes.
struct TidalTensor {
  Triple<double> by_x, by_y, by_z;

  [[nodiscard]] INFALL_FUNCTION Triple<double> at(Triple<double> const& offset) const {
    return by_x * offset.x + by_y * offset.y + by_z * offset.z;
  }
};
TidalTensor callers_tide(SimulationOptions const& options, double time,
                         PhasePoint<double> const& point);

}  // namespace infall
