#pragma once

// A periodic sum has two parts. The walk takes the images next to the box, one by one, as it takes
// any other sources. The rest are smooth throughout the box, and FarImages gives them.

#include <array>
#include <cmath>
#include <vector>

#include "core/vector.hpp"

namespace infall {

inline double mean_side(Box<double> const& box) {
  Triple<double> const sides = box.high - box.low;
  return std::cbrt(sides.x) * std::cbrt(sides.y) * std::cbrt(sides.z);
}

/// How many images each way the walk takes: enough for a gap of about the longest side.
inline int near_images_along(double side, double longest_side) {
  return static_cast<int>(std::ceil(0.9 * longest_side / side));
}

/// Their offsets, starting with the box's own.
inline std::vector<Triple<double>> near_images(Box<double> const& box) {
  Triple<double> const sides = box.high - box.low;
  auto const reach = [&](double side) { return near_images_along(side, largest(sides)); };
  std::vector<Triple<double>> shifts{{0, 0, 0}};
  for (int x = -reach(sides.x); x <= reach(sides.x); ++x) {
    for (int y = -reach(sides.y); y <= reach(sides.y); ++y) {
      for (int z = -reach(sides.z); z <= reach(sides.z); ++z) {
        if (x != 0 || y != 0 || z != 0) shifts.push_back({x * sides.x, y * sides.y, z * sides.z});
      }
    }
  }
  return shifts;
}

}  // namespace infall
