#pragma once

#include <infall/solver.hpp>

#include "gravity/accuracy/error_scale.hpp"
#include "gravity/joint_walk.hpp"
#include "gravity/walk/walk_settings.hpp"

namespace infall {

/// The multipole and tree methods in one precision, with what they learn about the particles. All
/// members but `tuning` are collective, and write `fields` in input order.
template <class Real>
class TreeSolver {
 public:
  TreeSolver(Exec const& exec, SolverOptions const& options, Scene const& scene,
             TreeTuning const& tuning = {});

  /// Builds the tree from nothing. With `review`, or without an `estimate` of the field, audits and
  /// corrects the tolerance. The estimate may lie in `fields`. If a `joint` walk fails, the
  /// solver's own takes over.
  Outcome evaluate(bool review, std::optional<Field> const& estimate, Quad<Real>* fields,
                   Evaluation& report, JointWalk<Real> const& joint = {});
  /// Renews the `fields` of the last evaluation at the flagged rows, `active` on all ranks
  /// together.
  Outcome evaluate_active(std::uint8_t const* is_active, std::uint64_t active, Quad<Real>* fields,
                          Evaluation& report);
  Outcome evaluate_at(Bodies const& points, Quad<Real>* fields, Evaluation& report,
                      JointWalk<Real> const& joint);
  /// For a walk to `points`, or to the particles if that is null. Builds what is not current.
  LentTrees<Real> trees_for(Bodies const* points);
  /// See Domain::dynamical_rates.
  void dynamical_rates(std::uint8_t const* is_active, double* rates);

  /// This rank's work since the last call. Not collective.
  double take_work() { return std::exchange(work_, 0); }
  /// Adds that of the `evaluate` just done to each particle's, as `evaluate_active` does by itself.
  void note_particle_work();

  /// Builds the tree as `evaluate` would have left it.
  void rebuild(std::optional<Units> units);
  /// The row of each particle along the last tree's curve, on the device.
  [[nodiscard]] int const* rows() const { return sources_.cells().rows; }
  /// The particles have moved, or have changed places.
  void mark_moved() { tree_state_ = std::min(tree_state_, TreeState::stale); }
  void mark_reordered() { tree_state_ = TreeState::absent; }

  [[nodiscard]] TreeTuning const& tuning() const { return tuning_; }
  void retune(TreeTuning const& tuning) {
    tuning_ = tuning;
    is_audited_ = tuning.tolerance > 0;
    mark_reordered();
  }

 private:
  enum class TreeState : std::uint8_t { absent, stale, current };

  void adopt(bool softened);
  void build(bool review, double least_extent, std::optional<Units> units);
  Selection refit(std::uint8_t const* is_active);
  void expand();
  LentTrees<Real> lend(Tree<Real>& targets);
  [[nodiscard]] Pass<Real> pass_to(Tree<Real> const& targets, Criterion<Real> const& far,
                                   Criterion<Real> const& near) const;
  [[nodiscard]] Pass<Real> pass_within(double tolerance, Tree<Real> const& targets) const;
  Outcome run(Pass<Real> const& pass, Tree<Real>& targets, Quad<Real>* fields, Evaluation& report,
              JointWalk<Real> const& joint = {});
  Outcome solve(Tree<Real>& targets, std::optional<Field> estimate, bool review, double& tolerance,
                Quad<Real>* fields, Evaluation& report, JointWalk<Real> const& joint);
  void walk_again(Pass<Real> pass, Tree<Real>& targets, ErrorScale const& error_scale,
                  Quad<Real>* fields, Outcome& outcome);
  Audit audit(Tree<Real> const& targets, double tolerance, Quad<Real> const* fields,
              ErrorScale const& error_scale);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  TreeTuning tuning_;
  /// Whether that tolerance has been tried at the particles. Any build sets a first one.
  bool is_audited_;
  /// The field's tolerance within a joint walk. Zero until that has been audited.
  double joint_tolerance_ = 0;
  TreeState tree_state_ = TreeState::absent;
  /// Since the last build: whether a partial evaluation has weighed the tree, and for how many.
  bool is_weighed_ = false;
  std::uint64_t served_ = 0;
  double work_ = 0;

  PhaseClock clock_;
  Tree<Real> sources_;
  Tree<Real> points_;
  Walker<Real> walker_;
  Auditor<Real> auditor_;
  Buffer<std::uint8_t> overestimated_{"infall::gravity::overestimated"};
  ErrorScaleMaker error_scales_;
  std::optional<FarImages> far_images_;
};

}  // namespace infall
