#pragma once

#include <infall/solver.hpp>
#include <vector>

namespace infall {

/// The value that `fraction` of the values lie below, interpolated. Reorders them.
double quantile(std::vector<double>& values, double fraction);

ErrorPercentiles percentiles(std::vector<double> errors);

}  // namespace infall
