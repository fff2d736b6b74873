#pragma once

#include "gravity/scene.hpp"
#include "primitives/reduce.hpp"

namespace infall {

class ErrorScaleMaker {
 public:
  /// For a `field` that has `count` rows on this rank. Collective in a periodic box, where it holds
  /// the median acceleration and the rms potential, or their floors if those are more.
  ErrorScale make(Exec const& exec, Scene const& scene, int count, Field const& field);

  /// The floor of the accelerations in a periodic box.
  static double vanishing_acceleration(Scene const& scene);
  /// Whether a box with this potential energy, for G = 1, gets it as promised from floats.
  static bool floats_resolve_energy(Scene const& scene, double energy, double accuracy);

 private:
  ReducePlan<Sums<2>> potentials_;
  Buffer<double> strengths_{"infall::gravity::strengths"};
};

}  // namespace infall
