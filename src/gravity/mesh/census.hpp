#pragma once

#include "gravity/scene.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// What the mesh's cost and error depend on. Masses are in units of their mean.
struct Census {
  /// How many particles share a cube with one, over what an even spread would give.
  double crowding;
  double rms_mass;
  double most_mass;

  /// The cubes' side, in mean spacings. It is about that of the region which the pair sum searches.
  static constexpr double cube_side = 4;
};

class CensusTaker {
 public:
  /// Collective. There must be a box, and some mass. The crowding comes from a sample.
  Census take(Exec const& exec, Scene const& scene);

  struct Masses {
    double squares;
    double most;

    INFALL_FUNCTION void include(Masses const& other) {
      squares += other.squares;
      most = max(most, other.most);
    }
  };

 private:
  ReducePlan<Masses> masses_;
  ReducePlan<Sums<1>> pairs_;
  Buffer<int> occupancies_{"infall::mesh::occupancies"};
};

}  // namespace infall
