#pragma once

#include <cstdint>

#include "dynamics/hybrid/changeover.hpp"

namespace infall::hybrid {

struct Star {
  Vector x;
  Vector v;
  Vector pull;  ///< The acceleration in the kick before a drift.
  double mass;
  double radius;
  std::uint64_t id;
  int owner;    ///< The rank.
  int is_lost;  ///< Another has swallowed it. So wide that the struct has no padding.
};

/// The stars of one cluster.
struct Members {
  Star* stars;
  int const* indices;
  int count;

  INFALL_FUNCTION Star& operator[](int k) const { return stars[indices[k]]; }
};

/// A star keeps within `reach` of a straight path at the velocity `v`.
struct Flight {
  Vector v;
  double reach;
  int partner;  ///< Its nearest neighbour, if they are a close binary, or else -1.
};

/// Pairs within this share of the changeover radius may be regularised.
inline constexpr double tight_share = 1.0 / 16;

}  // namespace infall::hybrid
