#include "gravity/tree_solver.hpp"

#include <limits>
#include <tuning.hpp>

#include "core/stopwatch.hpp"
#include "gravity/tolerance_search.hpp"

namespace infall {
namespace {

/// A multipole's estimated error overstates its true one more than a local expansion's does.
constexpr double near_field_allowance = 4;
/// With more pairs than this a particle, going on from the fifth order saves more than it costs.
constexpr Tally::Count most_pairs_at_fifth_order = 700;
/// The audit's walk allows this share of the tolerance.
constexpr double audit_strictness = 0.15;

template <class Real>
Criterion<Real> by_error(double tolerance, double opening) {
  return {static_cast<Real>(tolerance), static_cast<Real>(3e-4 * tolerance),
          static_cast<Real>(opening), 1};
}

/// `mismatch` bounds the error from approximating the softening.
template <class Real>
Criterion<Real> by_angle(double opening, double mismatch) {
  // At exactly 1, rounding could let a cell pass for its own outermost particle.
  return {0, static_cast<Real>(mismatch), static_cast<Real>(std::min(opening, 0.99)), 0};
}

}  // namespace

template <class Real>
TreeSolver<Real>::TreeSolver(Exec const& exec, SolverOptions const& options)
    : exec_(exec), options_(options) {}

template <class Real>
Outcome TreeSolver<Real>::evaluate(Bodies const& bodies, bool review, Evaluation& report) {
  review = review || !last_field_;
  build_sources(bodies, review, 0, report);
  report.method = uses_locals(options_) ? Method::fmm : Method::tree;
  report.order = uses_locals(options_) ? settings_.kind.order : settings_.multipole_degree;
  Outcome const outcome = solve(sources_, std::exchange(last_field_, {}), review, tolerance_,
                                fields_.reserve(bodies.count), report);
  if (outcome.is_sound()) last_field_ = outcome.field;
  return outcome;
}

template <class Real>
Outcome TreeSolver<Real>::sum_directly(Bodies const& bodies, Evaluation& report) {
  // Large buckets cost less to visit, and small ones keep offsets small.
  int const bucket_size = std::clamp(bodies.count / 128, 256, 4096);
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
  TreeSettings settings{settings_.bucket_size, false, 0, sources_.cells().units};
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
  auto const adopt = [&](bool softened) {
    settings_ = choose_settings(options_, bodies.count, softened, tuning::bucket_size);
    settings_.kind.order = compiled_order<Real>(settings_.kind.order);
    tolerance_ = settings_.first_tolerance;
  };
  auto const build = [&] {
    sources_.build(exec_, bodies, {settings_.bucket_size, settings_.kind.softened, least_extent});
  };
  if (tolerance_ == 0) adopt(false);
  build();
  if (review) {
    // Changing back takes a clear margin, so that a run does not swing between the two.
    double const limit = most_softened_neighbours / (settings_.kind.softened ? 2 : 1);
    bool const softened = sources_.softened_neighbours(exec_, softening_reach(options_)) > limit;
    if (softened != settings_.kind.softened) {
      adopt(softened);
      build();
    }
  }
  report.tree_seconds = watch.lap();
  sources_.expand(exec_, settings_.kind);
  report.upward_seconds = watch.lap();
  has_sources_ = true;
}

template <class Real>
Walk<Real> TreeSolver<Real>::walk_to(Tree<Real> const& targets) const {
  bool const is_self = &targets == &sources_;
  // Points have no softening, so the larger of a pair's is the source's.
  SofteningLaw const law{options_.kernel, is_self ? options_.pair_softening : PairSoftening::max};
  auto const resolution =
      static_cast<Real>(std::numeric_limits<Real>::epsilon() / options_.accuracy);
  // Rounding moves a softened pair's force by at most mass * rounding / softening^3.
  return {sources_.cells(), targets.cells(),       is_self, law, {},
          resolution,       std::cbrt(resolution), nullptr};
}

template <class Real>
Pass<Real> TreeSolver<Real>::pass_to(Tree<Real> const& targets, Criterion<Real> const& far,
                                     Criterion<Real> const& near) const {
  Pass<Real> pass{walk_to(targets), settings_.kind, uses_locals(options_),
                  settings_.multipole_degree, near};
  pass.walk.criterion = far;
  return pass;
}

template <class Real>
Outcome TreeSolver<Real>::run(Pass<Real> const& pass, Tree<Real>& targets, Quad<Real>* fields,
                              Evaluation& report) {
  return {{QuadArray(fields), sources_.cells().units},
          walker_.run(exec_, pass, targets, fields, report)};
}

template <class Real>
Outcome TreeSolver<Real>::run_within(double tolerance, Tree<Real>& targets, Field const& estimate,
                                     Quad<Real>* fields, Evaluation& report) {
  Stopwatch watch(exec_);
  targets.weigh(exec_, estimate, sources_.cells().bodies.total_mass);
  report.upward_seconds += watch.lap();
  report.tolerance = tolerance;
  // The openings keep a gap between the spheres: a stray particle in it would spoil the estimate.
  return run(pass_to(targets, by_error<Real>(tolerance, 0.95),
                     by_error<Real>(near_field_allowance * tolerance, 0.88)),
             targets, fields, report);
}

/// Without an `estimate` of the field, starts with a rough pass to get one.
template <class Real>
Outcome TreeSolver<Real>::solve(Tree<Real>& targets, std::optional<Field> estimate, bool review,
                                double& tolerance, Quad<Real>* fields, Evaluation& report) {
  if (options_.theta) {
    // For a full cube, the tree method's angle is its side over its distance.
    double const opening = *options_.theta * (uses_locals(options_) ? 1 : std::sqrt(0.75));
    auto const angle = by_angle<Real>(opening, 0.1 * options_.accuracy);
    return run(pass_to(targets, angle, angle), targets, fields, report);
  }
  if (!estimate) {
    Pass<Real> rough = pass_to(targets, by_angle<Real>(1, 0.3), by_angle<Real>(1, 0.3));
    rough.multipole_degree = 0;
    Outcome const outcome = run(rough, targets, fields, report);
    if (!outcome.is_sound()) return outcome;
    estimate = outcome.field;
  }

  ToleranceSearch search(30 * options_.accuracy);
  while (true) {
    Outcome outcome = run_within(tolerance, targets, *estimate, fields, report);
    if (!review || !outcome.is_sound()) return outcome;

    Walk<Real> strict = walk_to(targets);
    strict.criterion =
        by_error<Real>(audit_strictness * std::min(tolerance, options_.accuracy), 0.7);
    Audit const audit = auditor_.audit(exec_, strict, settings_.kind, fields, options_.accuracy);
    report.audit = audit.errors;
    outcome.is_accurate = audit.excess <= 1;
    std::optional<double> const next = search.after(tolerance, audit.excess);
    if (!next) return outcome;
    bool const is_order_free = uses_locals(options_) && !options_.order && &targets == &sources_;
    if (is_order_free && audit.excess > 1 && settings_.kind.order == 5 &&
        !settings_.kind.softened &&
        outcome.tally.pairs > most_pairs_at_fifth_order * targets.cells().bodies.count) {
      // The walk is to be repeated anyway.
      settings_.kind.order = report.order = compiled_order<Real>(settings_.kind.order + 1);
      sources_.expand(exec_, settings_.kind);
    }
    tolerance = *next;
    estimate = outcome.field;
  }
}

template class TreeSolver<float>;
template class TreeSolver<double>;

}  // namespace infall
