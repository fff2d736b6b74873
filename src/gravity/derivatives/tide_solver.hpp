#pragma once

#include <array>

#include "gravity/derivatives/derivative_walk.hpp"
#include "gravity/gravity.hpp"

namespace infall {

/// Finds the field of the particles in a scene together with its tides. If the field is the tree's
/// or the mesh's, one pass gives both. One solver serves the particles, or else other points.
class TideSolver {
 public:
  /// `scene` and `gravity` must outlive this.
  TideSolver(Exec const& exec, SolverOptions options, Scene const& scene, Gravity& gravity);

  /// Collective, as Gravity's are.
  Evaluation evaluate(bool review);
  Evaluation field_at(Bodies const& points, FieldStore& fields);
  /// Of the last of those.
  [[nodiscard]] Tensors tensors() const { return tensors_.value_or(Tensors{}); }

  /// What must follow the particles from rank to rank.
  [[nodiscard]] AnyColumn& estimates() { return estimates_; }

 private:
  /// What the last tides taught, besides the estimates.
  struct Calibration {
    Units units;
    bool is_softened;
    double tolerance;
    int image_degree;
    int spared_audits;  ///< How many more calls may go without one.
    int loosenings;     ///< How many calls in a row have loosened the tolerance.
  };

  Evaluation with_tides(Bodies const* points,
                        std::function<Evaluation(TideRequest const&)> const& find_field);
  template <class Real>
  JointWalk<Real> joint_walk();
  template <class Real>
  Outcome solve(LentTrees<Real> const& trees, FieldRequest<Real> const* field, Evaluation& report);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  Gravity& gravity_;
  DerivativeWalk<float> mixed_walk_;
  DerivativeWalk<double> double_walk_;
  bool needs_double_ = false;
  std::optional<Tensors> tensors_;
  std::optional<ErrorPercentiles> audit_;
  std::optional<Calibration> calibration_;
  Column<Quad<float>> estimates_{"infall::derivatives::estimates"};
  Buffer<float> overstatements_{"infall::derivatives::overstatements"};
  ReducePlan<Sums<1>> sum_;
};

}  // namespace infall
