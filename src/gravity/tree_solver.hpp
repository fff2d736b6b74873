#pragma once

#include <infall/solver.hpp>

#include "gravity/audit.hpp"
#include "gravity/walk_settings.hpp"
#include "gravity/walker.hpp"

namespace infall {

/// How an attempt at the forces ended.
struct Outcome {
  Field field;
  Tally tally;
  /// False if no tolerance delivered the accuracy.
  bool is_accurate = true;

  [[nodiscard]] bool is_sound() const { return tally.coincident == 0 && tally.not_finite == 0; }
};

/// The methods that sort the particles, in one precision, with what they learn about them.
template <class Real>
class TreeSolver {
 public:
  TreeSolver(Exec const& exec, SolverOptions const& options);

  /// By `fmm` or `tree`. The first call, and any with `review`, audits and corrects the tolerance.
  Outcome evaluate(Bodies const& bodies, bool review, Evaluation& report);
  Outcome sum_directly(Bodies const& bodies, Evaluation& report);
  /// Reuses the tree of `sources`, if that is the last one built and they have not moved since.
  Outcome evaluate_at(Bodies const& sources, Bodies const& points);

 private:
  void build_sources(Bodies const& bodies, bool review, double least_extent, Evaluation& report);
  [[nodiscard]] Walk<Real> walk_to(Tree<Real> const& targets) const;
  [[nodiscard]] Pass<Real> pass_to(Tree<Real> const& targets, Criterion<Real> const& far,
                                   Criterion<Real> const& near) const;
  Outcome run(Pass<Real> const& pass, Tree<Real>& targets, Quad<Real>* fields, Evaluation& report);
  Outcome run_within(double tolerance, Tree<Real>& targets, Field const& estimate,
                     Quad<Real>* fields, Evaluation& report);
  Outcome solve(Tree<Real>& targets, std::optional<Field> estimate, bool review, double& tolerance,
                Quad<Real>* fields, Evaluation& report);

  Exec exec_;
  SolverOptions options_;
  WalkSettings settings_;
  double tolerance_ = 0;
  std::optional<Field> last_field_;
  bool has_sources_ = false;

  Tree<Real> sources_;
  Tree<Real> points_;
  Walker<Real> walker_;
  Auditor<Real> auditor_;
  TallyKeeper tally_;
  Buffer<Quad<Real>> fields_{"infall::gravity::fields"};
  Buffer<Quad<Real>> point_fields_{"infall::gravity::point_fields"};
};

}  // namespace infall
