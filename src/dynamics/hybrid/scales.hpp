#pragma once

// The changeover radius and the soft step. A wider changeover allows longer steps, and so fewer
// trees, until its clusters grow into each other.

#include <algorithm>
#include <cmath>

#include "dynamics/conserved_sums.hpp"
#include "dynamics/hybrid/clusters.hpp"

namespace infall::hybrid {

inline constexpr double default_eta = 0.01;

/// At the centre of a Plummer sphere, about one star in two then has a neighbour.
inline double widest_changeover(double size, std::uint64_t count) {
  return size > 0 ? 0.65 * size / std::cbrt(static_cast<double>(count)) : 1;
}

/// A cluster costs about the cube of its bodies.
inline bool is_crowded(Census const& census) {
  return census.crowding > 0.6 || census.most_bodies > 48;
}
inline bool is_sparse(Census const& census) {
  return census.crowding < 0.08 && census.most_bodies < 20;
}

/// The stars' mean square speed, or what they will have once they have fallen together.
inline double typical_speed2(Census const& census, ConservedSums const& soft) {
  return std::max(census.speed2, soft.mass > 0 ? -soft.potential / soft.mass : 0);
}

/// The kicks miss a share of a passing pair's energy, which grows as the fourth power of the step.
/// So passages take this many times more steps where two heavy stars, which will sink to the centre
/// and meet, have much of the system's energy.
inline double care_for_heavy_pairs(double pair_energy, double system_energy) {
  constexpr double harmless_share = 1e-4;
  if (!(pair_energy > harmless_share * system_energy)) return 1;
  return std::pow(std::min(pair_energy / system_energy, 1.0) / harmless_share, 0.25);
}

/// It resolves a passage through the changeover, an orbit within the heaviest star's, one through
/// the system, and one in the external fields.
inline double soft_step(Changeover changeover, Census const& census, ConservedSums const& soft,
                        double g, double eta) {
  double const r = changeover.radius;
  double const speed2 = typical_speed2(census, soft);
  double const speed = std::sqrt(speed2);
  double const heavy_speed2 = g * census.heaviest / r;
  double const care =
      care_for_heavy_pairs(census.heaviest * heavy_speed2, 0.5 * soft.mass * speed2);
  double const rate =
      std::max({care * speed / (0.1 * r), care * std::sqrt(heavy_speed2) / (0.025 * r),
                census.size > 0 ? speed / (0.004 * census.size) : 0,
                soft.mass > 0 ? std::sqrt(soft.tide / soft.mass) / 0.004 : 0});
  return std::sqrt(eta / default_eta) / rate;
}

}  // namespace infall::hybrid
