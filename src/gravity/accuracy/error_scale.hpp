#pragma once

#include "gravity/scene.hpp"
#include "primitives/reduce.hpp"

namespace infall {

class ErrorScaleMaker {
 public:
  /// For a `field` that has `count` rows on this rank. Collective in a periodic box, where it holds
  /// the field's rms, or a floor if that is more.
  ErrorScale make(Exec const& exec, Scene const& scene, int count, Field const& field);

  /// The floor of the accelerations in a periodic box.
  static double vanishing_acceleration(Scene const& scene);
  /// Whether a box with this potential energy, for G = 1, gets it as promised from floats.
  static bool floats_resolve_energy(Scene const& scene, double energy, double accuracy);

 private:
  ReducePlan<Sums<3>> squares_;
};

}  // namespace infall
