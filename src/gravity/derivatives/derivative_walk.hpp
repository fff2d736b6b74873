#pragma once

#include <functional>

#include "gravity/accuracy/derivative_promise.hpp"
#include "gravity/derivatives/kernels.hpp"
#include "gravity/joint_walk.hpp"

namespace infall {

/// Tides or gradients to be found, in the trees' units. Results are laid out as in DerivativeStep.
template <class Real>
struct DerivativeProblem {
  Derivative wanted;
  LentTrees<Real> trees;
  /// If not null, tides come with the field, which is at least as accurate as this asks.
  FieldRequest<Real> const* field = nullptr;
  Charges<Real> sources{};
  Charges<Real> targets{};

  /// For each target's row. The acceptance test is the force's, so x is the acceleration against
  /// which errors count, y and z are zero, and w is the least that a result's size counts as.
  Quad<float>* estimates = nullptr;
  /// Those of the `estimates`, if they hold an earlier result's.
  std::optional<Units> estimate_units{};
  /// If not, this makes them without a walk. If it is empty, a rough walk does.
  std::function<void()> guess{};
  /// Renews the `estimates` from results.
  std::function<void(Quad<Real> const*)> estimate{};
  /// Says after that whether the earlier estimates held, so that the audit may be spared.
  std::function<bool()> is_trusted{};
  /// Adds what the walk leaves out to the results of `count` rows, or of all if they are null.
  std::function<void(int const* rows, int count, Quad<Real>*)> complete{};
  /// Which parts of a result's quads must be accurate. An error in w counts against at least the
  /// median size of w.
  bool judges_xyz = true;
  bool judges_w = false;
};

/// Walks for tides or gradients, audits the walk, and tightens it until it keeps the promise.
template <class Real>
class DerivativeWalk {
 public:
  DerivativeWalk(Exec const& exec, SolverOptions options, Scene const& scene)
      : exec_(exec), options_(std::move(options)), scene_(scene) {}

  /// Collective. `tolerance` is the one to start from, and becomes the next. Sets the report's
  /// method, order, tolerance, audit and exchange.
  Outcome solve(DerivativeProblem<Real> const& problem, double& tolerance, Evaluation& report);
  /// They last until the next `solve`.
  [[nodiscard]] Quad<Real> const* results() const { return results_.data(); }

  /// One target of the audit.
  struct Miss {
    double error, size;      ///< Of the xyz parts together.
    double w_error, w_size;  ///< Of the first quad's w.
  };

 private:
  using Problem = DerivativeProblem<Real>;

  MomentTables<Real> reserve_moments(Cells<Real> const& sources);
  Outcome calibrate(Problem const& problem, double& tolerance, Evaluation& report);
  [[nodiscard]] bool prefers_pairs(Problem const& problem) const;
  [[nodiscard]] Pass<Real> pass_of(Problem const& problem, Criterion<Real> const& far,
                                   Criterion<Real> const& near) const;
  void weigh(Problem const& problem, Units units, double tolerance);
  Outcome run(Problem const& problem, Pass<Real> const& pass, Evaluation& report);
  double audit(Problem const& problem, double tolerance, Evaluation& report);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  DerivativeKernels<Real> kernels_{};
  TallyKeeper tally_;
  std::uint64_t audits_ = 0;
  Buffer<Quad<Real>> moments_{"infall::derivatives::moments"};
  Buffer<Real> far_{"infall::derivatives::far"};
  Buffer<Quad<Real>> results_{"infall::derivatives::results"};
  Buffer<Real> field_weights_{"infall::derivatives::field_weights"};
  Buffer<int> sample_{"infall::derivatives::sample"};
  Buffer<Quad<Real>> references_{"infall::derivatives::references"};
  Buffer<Miss> misses_{"infall::derivatives::misses"};
};

/// Calls `attempt(Real)` in floats, unless it `needs_double` or they fail. Throws Error if double
/// fails too. `name` is a plural.
template <class Attempt>
void in_floats_or_double(bool needs_double, std::string const& name, Attempt const& attempt) {
  if ((!needs_double && attempt(float{})) || attempt(double{})) return;
  throw Error("the " + name +
              " overflow or miss the accuracy, even in double; give --softening, raise --accuracy, "
              "or give --method direct");
}

/// Adds a walk's interactions to those in `report`.
inline void add_interactions(Evaluation& report, Tally const& tally) {
  report.cell_cell_interactions += tally.m2l;
  report.cell_particle_interactions += tally.m2p;
  report.pair_interactions += tally.p2p;
}

/// A length that spans both trees, and is no less than a softening. In their units.
template <class Real>
double extent_of(DerivativeProblem<Real> const& problem) {
  Cells<Real> const& sources = problem.trees.sources.cells();
  Box<double> both = problem.trees.sources.bounds();
  both.include(problem.trees.targets.bounds());
  double const softening =
      std::max(sources.bodies.most_softening, problem.trees.targets.cells().bodies.most_softening);
  return std::max((length(both.high - both.low) + softening) * sources.units.length, 1.0);
}

}  // namespace infall
