#pragma once

// What tides and gradients promise, and how their audits judge it.

#include <algorithm>
#include <cmath>

namespace infall {

/// They may err by this many times the accuracy.
inline constexpr double derivative_allowance = 10;

/// A tide counts as at least this share of the total mass over the extent cubed, or of the mean
/// density in a box.
inline constexpr double least_open_tide = 1e-3;
inline constexpr double least_periodic_tide = 0.1;

/// An audit of so many results judges by this quantile, which is 2.6 standard deviations above the
/// 99% promised.
inline double judged_quantile(std::size_t samples) {
  return std::min(0.99 + 0.26 / std::sqrt(static_cast<double>(samples)), 1.0);
}

}  // namespace infall
