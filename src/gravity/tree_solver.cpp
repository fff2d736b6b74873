#include "gravity/tree_solver.hpp"

#include <limits>
#include <tuning.hpp>
#include <cstdio>

#include "core/stopwatch.hpp"
#include "gravity/record.hpp"
#include "gravity/tune.hpp"

namespace infall {
namespace {

/// The order that is fastest at an accuracy.
int order_for(double accuracy) {
  if (accuracy >= 4e-3) return 3;
  if (accuracy >= 5e-4) return 4;
  if (accuracy >= 5e-5) return 5;
  return accuracy >= 5e-7 ? 6 : 8;
}

template <class Real>
Criterion<Real> by_error(double tolerance) {
  return {static_cast<Real>(tolerance), static_cast<Real>(tune("NEG", 1e-3) * tolerance), Real(tune("THMAX", 0.95)), 1,
          Real(tune("A2", 0.6)), Real(tune("B2", 0.6)), Real(tune("G2", 0.7)), Real(tune("W", 0.5))};
}

/// `mismatch` bounds the error from approximating the softening.
template <class Real>
Criterion<Real> by_angle(double opening, double mismatch) {
  return {0, static_cast<Real>(mismatch), static_cast<Real>(opening), 0};
}

/// Moves a tolerance towards the loosest that passes its audit.
class ToleranceSearch {
 public:
  /// Returns the next tolerance to try, or nothing to keep this one.
  std::optional<double> after(double tolerance, double excess, double accuracy) {
    // The error grows about as the tolerance does.
    double const factor = std::clamp(aim / excess, 1.0 / 30, 5.0);
    if (excess <= 1) {
      bool const is_free_to_loosen = !has_failed_ && loosenings_ < 2 && tolerance < 30 * accuracy;
      if (excess >= wasteful || !is_free_to_loosen) return {};
      ++loosenings_;
      return tolerance * factor;
    }
    // An error that no longer falls with the tolerance is one of rounding.
    bool const has_stalled = has_failed_ && last_factor_ < 0.2 && excess > 0.8 * last_excess_;
    stalls_ = has_stalled ? stalls_ + 1 : 0;
    if (stalls_ == 2 || ++failures_ == 10) return {};
    last_factor_ = has_failed_ ? factor * 0.85 : factor;
    last_excess_ = excess;
    has_failed_ = true;
    return tolerance * last_factor_;
  }

 private:
  static constexpr double aim = 0.9;
  static constexpr double wasteful = 0.72;

  bool has_failed_ = false;
  int loosenings_ = 0;
  int failures_ = 0;
  int stalls_ = 0;
  double last_factor_ = 1;
  double last_excess_ = 0;
};

}  // namespace

template <class Real>
TreeSolver<Real>::TreeSolver(Exec const& exec, SolverOptions const& options)
    : exec_(exec),
      options_(options),
      uses_locals_(options.method == Method::fmm || (options.method != Method::tree && !options.theta)),
      tolerance_(tune("TOL", 1) * options.accuracy) {
  if (uses_locals_) {
    kind_.order = compiled_order<Real>(options.order.value_or(order_for(options.accuracy)));
    multipole_degree_ = tune("DEG", std::clamp(kind_.order - 2, 2, multipole::max_degree));
  } else {
    multipole_degree_ = options.order.value_or(multipole::max_degree);
    // The audit needs at least octupoles to be quick.
    kind_.order = compiled_order<Real>(std::max(multipole_degree_, 3) + 1);
  }
}

template <class Real>
Outcome TreeSolver<Real>::evaluate(Bodies const& bodies, bool review, Evaluation& report) {
  review = review || !last_field_;
  report.method = uses_locals_ ? Method::fmm : Method::tree;
  report.order = uses_locals_ ? kind_.order : multipole_degree_;
  build_sources(bodies, review, 0, report);
  Outcome const outcome =
      solve(sources_, std::exchange(last_field_, {}), review, tolerance_, fields_.reserve(bodies.count), report);
  if (outcome.is_sound()) last_field_ = outcome.field;
  return outcome;
}

template <class Real>
Outcome TreeSolver<Real>::sum_directly(Bodies const& bodies, Evaluation& report) {
  constexpr int bucket_size = 256;
  Stopwatch watch(exec_);
  has_sources_ = false;
  sources_.build(exec_, bodies, {bucket_size});
  report.tree_seconds = watch.lap();

  Walk<Real> walk = walk_to(sources_);
  walk.tally = tally_.reset(exec_);
  direct_field(exec_, walk, fields_.reserve(bodies.count));
  Outcome const outcome{{QuadArray(fields_.data()), walk.sources.units}, tally_.read(exec_)};
  report.near_seconds = watch.lap();
  return outcome;
}

template <class Real>
Outcome TreeSolver<Real>::evaluate_at(Bodies const& sources, Bodies const& points) {
  Evaluation report;
  if (!has_sources_) build_sources(sources, true, 0, report);
  TreeSettings settings{tuning::bucket_size, false, 0, sources_.cells().units};
  points_.build(exec_, points, settings);

  Box<double> both = sources_.bounds();
  both.include(points_.bounds());
  if (!settings.units->suit(both.longest_side())) {
    build_sources(sources, false, both.longest_side(), report);
    settings.units = sources_.cells().units;
    points_.build(exec_, points, settings);
  }
  double tolerance = tolerance_;
  return solve(points_, {}, true, tolerance, point_fields_.reserve(points.count), report);
}

/// With `review`, decides anew whether the expansions should be softened.
template <class Real>
void TreeSolver<Real>::build_sources(Bodies const& bodies, bool review, double least_extent,
                                     Evaluation& report) {
  Stopwatch watch(exec_);
  has_sources_ = false;
  int const bucket = tune("BUCKET", tuning::bucket_size);
  sources_.build(exec_, bodies, {bucket, kind_.softened, least_extent});
  if (review) {
    // Unsoftened expansions are cheaper, but leave all pairs within this reach to be summed.
    double const reach =
        options_.kernel == Kernel::spline ? spline_support : 0.4 / std::sqrt(options_.accuracy);
    bool const softened = tune("SOFT", sources_.softened_neighbours(exec_, reach) > 100) != 0;
    if (std::exchange(kind_.softened, softened) != softened && bodies.softenings != nullptr) {
      sources_.build(exec_, bodies, {bucket, softened, least_extent});
    }
  }
  report.tree_seconds = watch.lap();
  sources_.expand(exec_, kind_);
  report.upward_seconds = watch.lap();
  has_sources_ = true;
}

template <class Real>
Walk<Real> TreeSolver<Real>::walk_to(Tree<Real> const& targets) const {
  bool const is_self = &targets == &sources_;
  // Points have no softening, so the larger of a pair's is the source's.
  SofteningLaw const law{options_.kernel, is_self ? options_.pair_softening : PairSoftening::max};
  auto const resolution = static_cast<Real>(std::numeric_limits<Real>::epsilon() / options_.accuracy);
  return {sources_.cells(), targets.cells(), is_self, law, {}, resolution, nullptr};
}

template <class Real>
Outcome TreeSolver<Real>::run_pass(Tree<Real> const& targets, Criterion<Real> const& far,
                                   Criterion<Real> const& near, Quad<Real>* fields,
                                   Evaluation& report) {
  Pass<Real> pass{walk_to(targets), kind_, uses_locals_, multipole_degree_, near};
  pass.walk.criterion = far;
  return {{QuadArray(fields), sources_.cells().units},
          walker_.run(exec_, pass, targets.levels(), fields, report)};
}

template <class Real>
Outcome TreeSolver<Real>::run_within(double tolerance, Tree<Real>& targets, Field const& estimate,
                                     Quad<Real>* fields, Evaluation& report) {
  Stopwatch watch(exec_);
  targets.weigh(exec_, estimate, sources_.cells().bodies.total_mass);
  report.upward_seconds += watch.lap();
  report.tolerance = tolerance;
  auto near = by_error<Real>(tolerance * tune("NEAR", 1));
  near.w = tune("WN", 0.5);
  return run_pass(targets, by_error<Real>(tolerance), near, fields, report);
}

template <class Real>
Outcome TreeSolver<Real>::solve(Tree<Real>& targets, std::optional<Field> estimate, bool review,
                                double& tolerance, Quad<Real>* fields, Evaluation& report) {
  if (options_.theta) {
    // For a full cube, the tree method's angle is its side over its distance.
    auto const angle = by_angle<Real>(*options_.theta * (uses_locals_ ? 1 : std::sqrt(0.75)), 0.1 * options_.accuracy);
    return run_pass(targets, angle, angle, fields, report);
  }
  if (!estimate) {
    Outcome const rough = run_pass(targets, by_angle<Real>(1, 0.3), by_angle<Real>(1, 0.3), fields, report);
    if (!rough.is_sound()) return rough;
    estimate = rough.field;
  }

  ToleranceSearch search;
  while (true) {
    Outcome outcome = run_within(tolerance, targets, *estimate, fields, report);
    if (!review || !outcome.is_sound()) return outcome;

    Stopwatch watch(exec_);
    Walk<Real> strict = walk_to(targets);
    strict.criterion = by_error<Real>(std::min(tolerance, options_.accuracy) * tune("STRICT", 0.01));
    Audit const audit = auditor_.audit(exec_, strict, kind_, fields, options_.accuracy);
    if (tune("VERBOSE", 0)) std::printf("   tol %.3g excess %.3f p99 %.3g soft %d far %.4f near %.4f audit %.4f\n", tolerance/options_.accuracy, audit.excess, audit.errors.p99, kind_.softened, report.far_seconds, report.near_seconds, watch.lap());
    report.audit = audit.errors;
    outcome.is_accurate = audit.excess <= 1;
    std::optional<double> next = search.after(tolerance, audit.excess, options_.accuracy);
    if (double n = tune("EXACT", 0); n > 0) { static int it = 0; next = tolerance * 0.95 / audit.excess; if (++it >= n || std::abs(audit.excess - 0.95) < 0.02) { it = 0; next = {}; } outcome.is_accurate = true; }
    if (!next) return outcome;
    tolerance = *next;
    estimate = outcome.field;
  }
}

template class TreeSolver<float>;
template class TreeSolver<double>;

}  // namespace infall
