#pragma once

#include <algorithm>

#include "dynamics/hermite/corrector.hpp"

namespace infall::hermite {

/// A star or a group's centre, at some time.
struct Body {
  int star;
  double mass;
  Vector position;
  Vector velocity;
};

inline Body body_of(std::vector<Star> const& stars, int star) {
  Motion const& motion = stars[star].motion;
  return {star, motion.mass, motion.position, motion.velocity};
}

/// The inverse square of the time in which a star passes its nearest neighbour, or falls to it.
inline double encounter_rate(Star const& star, Body const& nearest, double g, double softening) {
  double const r2 = star.nearest2 + softening * softening;
  return std::max(g * (star.motion.mass + nearest.mass) / std::sqrt(r2),
                  norm2(star.motion.velocity - nearest.velocity)) /
         r2;
}

/// The time in which a star's acceleration changes, given the higher of its encounter's rate and
/// the external fields'. |a| / |jerk| alone fails where either is 0.
inline double time_scale(Star const& star, double rate) {
  double const orbit = 1 / std::sqrt(rate);
  double const change = length(star.motion.acceleration) / length(star.motion.jerk);
  return change < orbit ? std::max(change, orbit / 64) : orbit;
}

}  // namespace infall::hermite
