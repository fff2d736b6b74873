#pragma once

#include <cmath>

namespace infall {

/// The periodic image of `x` in [low, high). It is constexpr so that kernels can call it too.
constexpr double wrapped(double x, double low, double high) {
  if (x >= low && x < high) return x;
  double const image = x - (high - low) * std::floor((x - low) / (high - low));
  // Rounding can leave a point that was just outside one face on or past the other.
  return image >= low && image < high ? image : low;
}

}  // namespace infall
