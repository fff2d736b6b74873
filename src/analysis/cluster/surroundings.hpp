#pragma once

#include <cstdint>
#include <infall/particles.hpp>
#include <vector>

namespace infall::analysis {

/// What a star's six nearest neighbours say of it.
struct Surroundings {
  /// Casertano and Hut's (1985): the mass of the nearer five, over the sphere that reaches the
  /// sixth. 0 where that has no volume.
  double density;
  double second_distance;  ///< To the second nearest. Infinite if there is none.
  std::int64_t nearest;    ///< Its row, or -1.
};

/// In input order, with open boundaries. Needs at least one star.
std::vector<Surroundings> surroundings_of(Particles const& stars);

}  // namespace infall::analysis
