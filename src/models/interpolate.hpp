#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace infall::models {

/// Interpolates linearly in a table whose `xs` never decrease. Constant beyond its ends.
inline double interpolate(std::vector<double> const& xs, std::vector<double> const& ys, double x) {
  if (x <= xs.front()) return ys.front();
  if (x >= xs.back()) return ys.back();
  auto const above = static_cast<std::size_t>(std::ranges::upper_bound(xs, x) - xs.begin());
  double const fraction = (x - xs[above - 1]) / (xs[above] - xs[above - 1]);
  return ys[above - 1] + fraction * (ys[above] - ys[above - 1]);
}

}  // namespace infall::models
