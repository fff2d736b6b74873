#pragma once

#include "core/ranks/transit.hpp"
#include "gravity/scene.hpp"

namespace infall {

/// The direct sum at full speed, with open boundaries. Each rank's particles visit the others in
/// turn, so that none holds more than two ranks' worth.
template <class Real>
class DirectSolver {
 public:
  DirectSolver(Exec const& exec, SolverOptions options, Scene const& scene)
      : exec_(exec), options_(std::move(options)), scene_(scene), transit_(scene.ranks) {}

  /// Collective. Writes `fields` in input order.
  Outcome evaluate(Quad<Real>* fields, Evaluation& report);

 private:
  Bodies swap_particles(int turn, std::vector<int> const& counts);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  Tree<Real> own_;
  Tree<Real> visitors_;
  Transit transit_;
  TallyKeeper tally_;
};

}  // namespace infall
