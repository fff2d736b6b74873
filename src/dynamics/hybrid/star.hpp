#pragma once

#include <cstdint>

#include "dynamics/hybrid/changeover.hpp"

namespace infall::hybrid {

struct Star {
  Vector x;
  Vector v;
  double mass;
  double radius;
  std::uint64_t id;
  std::uint64_t is_lost;  ///< Another has swallowed it. So wide that the struct has no padding.
};

/// Pairs within this share of the changeover radius may be regularised.
inline constexpr double tight_share = 1.0 / 16;

}  // namespace infall::hybrid
