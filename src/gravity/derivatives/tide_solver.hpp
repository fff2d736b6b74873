#pragma once

#include <array>

#include "gravity/derivatives/derivative_walk.hpp"
#include "gravity/gravity.hpp"

namespace infall {

/// The tidal tensors of the particles in a scene. It borrows the forces' tree where there is one.
class TideSolver {
 public:
  /// The rows of the tensors, as the accelerations of three fields.
  using Tensors = std::array<Field, 3>;

  /// `scene` and `gravity` must outlive this.
  TideSolver(Exec const& exec, SolverOptions options, Scene const& scene, Gravity& gravity);

  /// Collective. At `points`, or at the particles if that is null. Lasts until the next call.
  Tensors evaluate(Bodies const* points, Evaluation& report);

  /// What must follow the particles from rank to rank.
  [[nodiscard]] AnyColumn& estimates() { return estimates_; }

 private:
  template <class Real>
  struct Solvers {
    TreeSolver<Real> own_trees;
    DerivativeWalk<Real> walk;
  };

  template <class Real>
  bool attempt(Bodies const* points, Tensors& tensors, Evaluation& report);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  Gravity& gravity_;
  std::tuple<std::unique_ptr<Solvers<float>>, std::unique_ptr<Solvers<double>>> solvers_;
  std::optional<FarImages> far_images_;
  // What the last tides at the particles taught.
  Column<Quad<double>> estimates_{"infall::derivatives::estimates"};
  std::optional<Units> estimate_units_;
  double tolerance_ = 0;
  int spared_audits_ = 0;  ///< How many more calls may go without one.
  ReducePlan<Sums<1>> overstatement_;
  Buffer<Quad<double>> point_estimates_{"infall::derivatives::estimates"};
};

}  // namespace infall
