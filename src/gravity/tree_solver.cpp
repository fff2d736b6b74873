#include "gravity/tree_solver.hpp"

#include <tuning.hpp>

#include "core/region.hpp"
#include "gravity/accuracy/overestimates.hpp"
#include "gravity/accuracy/tolerance_search.hpp"
#include "gravity/expansion/multipole.hpp"
#include "gravity/walk/criteria.hpp"
#include "gravity/walk/dynamical_rate.hpp"

namespace infall {
namespace {

/// A multipole's estimated error overstates its true one more than a local expansion's does.
constexpr double near_field_allowance = 4;
/// The audit's walk allows this share of the tolerance.
constexpr double audit_strictness = 0.15;
/// Within a clump, forces are so strong that only the angle limits the errors of distant cells. In
/// a box those add up over the images, and would shift the potentials of both walks alike.
constexpr double audit_opening = 0.7;
constexpr double audit_opening_in_box = 0.35;
/// Refitted nodes swell as particles mix, so partial evaluations rebuild the tree whenever they
/// have served this share of the particles.
constexpr double served_per_build = 0.125;
/// A force that is lost in the errors of its walk comes out by degrees, in up to this many more.
constexpr int most_repeats = 8;

double work_of(Tally const& tally, ExpansionKind kind) {
  return static_cast<double>(tally.p2p) + static_cast<double>(tally.m2p) * multipole_work +
         static_cast<double>(tally.m2l) * translation_work(kind.order, kind.softened);
}

}  // namespace

template <class Real>
TreeSolver<Real>::TreeSolver(Exec const& exec, SolverOptions const& options, Scene const& scene,
                             TreeTuning const& tuning)
    : exec_(exec),
      options_(options),
      scene_(scene),
      tuning_(tuning),
      is_audited_(tuning.tolerance > 0),
      clock_(exec),
      walker_(exec, scene, clock_) {
  if (scene.box) far_images_.emplace(exec, scene.ranks, *scene.box);
}

template <class Real>
Outcome TreeSolver<Real>::evaluate(bool review, std::optional<Field> const& estimate,
                                   Quad<Real>* fields, Evaluation& report,
                                   JointWalk<Real> const& joint) {
  review = review || !estimate || (joint ? joint_tolerance_ == 0 : !is_audited_);
  clock_.start(Phase::tree);
  build(review, 0, {});
  if (joint && joint_tolerance_ == 0) joint_tolerance_ = tuning_.tolerance;
  Outcome const outcome =
      solve(sources_, estimate, review, joint ? joint_tolerance_ : tuning_.tolerance, fields,
            report, joint);
  if (joint && !outcome.is_right()) {
    joint_tolerance_ = 0;
    return evaluate(true, {}, fields, report);
  }
  is_audited_ = is_audited_ || !joint;
  work_ += work_of(outcome.own, tuning_.settings.kind) +
           particle_work * static_cast<double>(scene_.bodies.count);
  clock_.stop(report);
  return outcome;
}

template <class Real>
Outcome TreeSolver<Real>::evaluate_active(std::uint8_t const* is_active, std::uint64_t active,
                                          Quad<Real>* fields, Evaluation& report) {
  Units const units = sources_.cells().units;
  clock_.start(Phase::tree);
  served_ += active;
  Selection selection;
  // A small tree's build is mostly launches, which more sub-steps must share.
  auto const count = static_cast<double>(scene_.total_count);
  if (static_cast<double>(served_) >
      std::max(served_per_build * count, std::min(tuning::substep_latency, 3 * count))) {
    build(false, 0, units);
    selection = sources_.select(exec_, is_active);
  } else {
    selection = refit(is_active);
  }
  if (!std::exchange(is_weighed_, true)) {
    Field const last(QuadArray(fields), units);
    sources_.weigh(exec_, last, error_scales_.make(exec_, scene_, scene_.bodies.count, last));
  }
  Pass<Real> pass = pass_within(tuning_.tolerance, sources_);
  pass.walk.active = selection;
  report.tolerance = tuning_.tolerance;

  Outcome const outcome = run(pass, sources_, fields, report);
  if (scene_.work != nullptr) walker_.add_work(pass.walk, scene_.work);
  work_ += work_of(outcome.own, pass.kind);
  clock_.stop(report);
  return outcome;
}

template <class Real>
Outcome TreeSolver<Real>::evaluate_at(Bodies const& points, Quad<Real>* fields, Evaluation& report,
                                      JointWalk<Real> const& joint) {
  Tree<Real>& targets = trees_for(&points).targets;
  double tolerance = tuning_.tolerance;
  Outcome const outcome = solve(targets, {}, true, tolerance, fields, report, joint);
  if (joint && !outcome.is_right()) return evaluate_at(points, fields, report, {});
  clock_.stop(report);
  return outcome;
}

template <class Real>
LentTrees<Real> TreeSolver<Real>::trees_for(Bodies const* points) {
  clock_.start(Phase::tree);
  if (tree_state_ != TreeState::current) build(true, 0, {});
  if (points == nullptr) return lend(sources_);
  TreeSettings settings{tuning_.settings.bucket_size, false, 0, sources_.cells().units,
                        scene_.frame};
  points_.build(exec_, *points, settings, scene_.ranks);

  Box<double> both = sources_.bounds();
  both.include(points_.bounds());
  if (!settings.units->suit(both.longest_side())) {
    build(false, both.longest_side(), {});
    settings.units = sources_.cells().units;
    points_.build(exec_, *points, settings, scene_.ranks);
  }
  return lend(points_);
}

template <class Real>
LentTrees<Real> TreeSolver<Real>::lend(Tree<Real>& targets) {
  return {sources_,
          targets,
          tuning_.settings.kind.softened,
          walker_,
          far_images_ ? &*far_images_ : nullptr,
          clock_};
}

template <class Real>
void TreeSolver<Real>::dynamical_rates(std::uint8_t const* is_active, double* rates) {
  clock_.start(Phase::tree);
  if (tree_state_ == TreeState::absent) build(false, 0, {});
  if (tree_state_ == TreeState::stale) refit(nullptr);
  auto const angle = by_angle<Real>(dynamical_rate_opening, HUGE_VAL);
  Pass<Real> pass = pass_to(sources_, angle, angle);
  pass.walk.active = sources_.select(exec_, is_active);
  walker_.for_each_forest(pass, sources_, sources_, [&](Walk<Real> const& walk) {
    find_dynamical_rates(exec_, walk, rates);
  });
}

template <class Real>
void TreeSolver<Real>::note_particle_work() {
  walker_.add_work(pass_within(0, sources_).walk, scene_.work);
}

template <class Real>
void TreeSolver<Real>::rebuild(std::optional<Units> units) {
  clock_.start(Phase::tree);
  build(false, 0, units);
}

template <class Real>
void TreeSolver<Real>::adopt(bool softened) {
  WalkSettings& settings = tuning_.settings;
  settings = choose_settings(options_, static_cast<double>(scene_.total_count), softened,
                             tuning::bucket_size, tuning::spline_bucket_size);
  settings.kind.order = compiled_order<Real>(settings.kind.order);
  tuning_.tolerance = settings.first_tolerance;
  is_audited_ = false;
  joint_tolerance_ = 0;
}

/// With `review`, decides anew whether the expansions should be softened.
template <class Real>
void TreeSolver<Real>::build(bool review, double least_extent, std::optional<Units> units) {
  tree_state_ = TreeState::absent;
  is_weighed_ = false;
  served_ = 0;
  if (scene_.box) least_extent = std::max(least_extent, scene_.box->longest_side());
  WalkSettings const& settings = tuning_.settings;
  auto const sort = [&] {
    sources_.build(
        exec_, scene_.bodies,
        {settings.bucket_size, settings.kind.softened, least_extent, units, scene_.frame},
        scene_.ranks);
  };
  if (tuning_.tolerance == 0) adopt(false);
  sort();
  if (review) {
    // Changing back takes a clear margin, so that a run does not swing between the two.
    double const limit = most_softened_neighbours / (settings.kind.softened ? 2 : 1);
    double const pairs =
        scene_.ranks.sum(sources_.softened_pairs(exec_, softening_reach(options_)));
    bool const softened = pairs > limit * static_cast<double>(scene_.total_count);
    if (softened != settings.kind.softened) {
      adopt(softened);
      sort();
    }
  }
  expand();
}

template <class Real>
Selection TreeSolver<Real>::refit(std::uint8_t const* is_active) {
  Selection const selection = sources_.refit(exec_, scene_.bodies, is_active);
  expand();
  return selection;
}

template <class Real>
void TreeSolver<Real>::expand() {
  Region const region("infall::gravity::upward");
  clock_.enter(Phase::upward);
  sources_.expand(exec_, tuning_.settings.kind);
  if (far_images_) {
    far_images_->set_sources(scene_.bodies,
                             std::max(tuning_.image_degree, int{FarImages::lowest_degree}));
  }
  tree_state_ = TreeState::current;
}

template <class Real>
Pass<Real> TreeSolver<Real>::pass_to(Tree<Real> const& targets, Criterion<Real> const& far,
                                     Criterion<Real> const& near) const {
  Pass<Real> pass{make_walk(options_, sources_.cells(), targets.cells(), &targets == &sources_),
                  tuning_.settings.kind, uses_locals(options_), tuning_.settings.multipole_degree,
                  near};
  pass.walk.criterion = far;
  return pass;
}

/// An opening angle, if there is one, takes the place of the tolerance.
template <class Real>
Pass<Real> TreeSolver<Real>::pass_within(double tolerance, Tree<Real> const& targets) const {
  if (options_.theta) {
    // For a full cube, the tree method's angle is its side over its distance.
    double const opening = *options_.theta * (uses_locals(options_) ? 1 : std::sqrt(0.75));
    auto const angle = by_angle<Real>(opening, 0.1 * options_.accuracy);
    return pass_to(targets, angle, angle);
  }
  // The openings keep a gap between the spheres: a stray particle in it would spoil the estimate.
  return pass_to(targets, by_error<Real>(tolerance, 0.95),
                 by_error<Real>(near_field_allowance * tolerance, 0.88));
}

template <class Real>
Outcome TreeSolver<Real>::run(Pass<Real> const& pass, Tree<Real>& targets, Quad<Real>* fields,
                              Evaluation& report, JointWalk<Real> const& joint) {
  Walk<Real> const& walk = pass.walk;
  report.method = pass.uses_locals ? Method::fmm : Method::tree;
  report.order = pass.uses_locals ? pass.kind.order : pass.multipole_degree;
  Outcome const outcome =
      joint ? joint(lend(targets), {fields, walk.criterion.tolerance, walk.estimate_check}, report)
            : Outcome(scene_.ranks, walk.sources.units,
                      walker_.run(pass, sources_, targets, fields, report.exchange));
  if (far_images_) {
    clock_.enter(Phase::far);
    far_images_->add({walk.targets.bodies, walk.targets_are_sources, nullptr,
                      walk.targets.bodies.count, walk.active.rows},
                     walk.sources.units, fields);
  }
  report.cell_cell_interactions = outcome.tally.m2l;
  report.cell_particle_interactions = outcome.tally.m2p;
  report.pair_interactions = outcome.tally.p2p;
  return outcome;
}

/// Without an `estimate` of the field, starts with a rough pass to get one.
template <class Real>
Outcome TreeSolver<Real>::solve(Tree<Real>& targets, std::optional<Field> estimate, bool review,
                                double& tolerance, Quad<Real>* fields, Evaluation& report,
                                JointWalk<Real> const& joint) {
  if (options_.theta) return run(pass_within(0, targets), targets, fields, report);
  Field const found(QuadArray(fields), sources_.cells().units);
  if (!estimate) {
    Pass<Real> rough = pass_to(targets, by_angle<Real>(1, 0.3), by_angle<Real>(1, 0.3));
    rough.multipole_degree = 0;
    Outcome const outcome = run(rough, targets, fields, report);
    if (!outcome.is_sound()) return outcome;
  }

  int const count = targets.cells().bodies.count;
  ErrorScale error_scale = error_scales_.make(exec_, scene_, count, estimate.value_or(found));
  ToleranceSearch search(30 * options_.accuracy);
  while (true) {
    clock_.enter(Phase::upward);
    if (review && far_images_)
      tuning_.image_degree = far_images_->settle_degree(error_scale, options_.accuracy);
    targets.weigh(exec_, std::exchange(estimate, {}).value_or(found), error_scale);
    report.tolerance = tolerance;
    Pass<Real> pass = pass_within(tolerance, targets);
    pass.walk.estimate_check = estimate_check<Real>(error_scale.in(sources_.cells().units));
    Outcome outcome = run(pass, targets, fields, report, joint);
    if (!outcome.is_right()) return outcome;
    // Looser tides may leave the field less accurate than it was when it passed.
    review = review || (joint && report.tide_audit);
    if (!review) walk_again(pass, targets, error_scale, fields, outcome);
    if (!review || !outcome.is_sound()) return outcome;

    // A nearly uniform field is lost in the errors of a rough pass, and only comes out by degrees.
    double const assumed = error_scale.least_acceleration;
    error_scale = error_scales_.make(exec_, scene_, count, found);
    if (error_scale.least_acceleration < 0.7 * assumed) continue;
    walk_again(pass, targets, error_scale, fields, outcome);
    if (!outcome.is_sound()) return outcome;

    Audit const verdict = audit(targets, tolerance, fields, error_scale);
    report.audit = verdict.errors;
    outcome.is_accurate = verdict.excess <= 1;
    // A joint walk's cost is mostly not the field's, so a looser tolerance is not worth a trial.
    if (joint && outcome.is_accurate) return outcome;
    // Floats give up early where work brings nothing, since double is still to be tried.
    double const work = sizeof(Real) == 4 ? work_of(outcome.tally, tuning_.settings.kind) : 0;
    std::optional<double> const next = search.after(tolerance, verdict.excess, work);
    ExpansionKind& kind = tuning_.settings.kind;
    double const pairs =
        static_cast<double>(outcome.tally.p2p) / static_cast<double>(scene_.total_count);
    if (!joint && &targets == &sources_ &&
        gains_from_higher_order(options_, kind, pairs, !outcome.is_accurate)) {
      kind.order = compiled_order<Real>(kind.order + 1);
      sources_.expand(exec_, kind);
    } else if (!next) {
      return outcome;
    }
    tolerance = next.value_or(tolerance);
  }
}

/// Repeats the `pass` that gave `outcome` for the particles whose forces came out far under their
/// estimates, with those forces as the new estimates.
template <class Real>
void TreeSolver<Real>::walk_again(Pass<Real> pass, Tree<Real>& targets,
                                  ErrorScale const& error_scale, Quad<Real>* fields,
                                  Outcome& outcome) {
  // Even if it is not needed now, so that no later step allocates.
  std::uint8_t* const flags = overestimated_.reserve(targets.cells().bodies.count + 1);
  pass.counts_work = false;
  bool is_due = outcome.is_sound() && outcome.tally.is_overestimated != 0;
  for (int repeat = 0; is_due && repeat < most_repeats; ++repeat) {
    Region const region("infall::gravity::walk_again");
    clock_.enter(Phase::upward);
    flag_overestimates(exec_, pass.walk, fields, flags);
    targets.weigh(exec_, Field(QuadArray(fields), sources_.cells().units), error_scale);
    pass.walk.active = targets.select(exec_, flags);
    Evaluation unreported;
    Outcome const again = run(pass, targets, fields, unreported);
    if (!again.is_sound()) outcome = again;
    is_due = again.is_sound() && again.tally.is_overestimated != 0;
  }
}

template <class Real>
Audit TreeSolver<Real>::audit(Tree<Real> const& targets, double tolerance, Quad<Real> const* fields,
                              ErrorScale const& error_scale) {
  KOKKOS_EXPECTS(tolerance > 0)
  Region const region("infall::gravity::audit");
  clock_.enter(Phase::near);
  auto const sample = auditor_.draw(exec_, scene_.ranks, targets.cells(), ++tuning_.audits);
  auto const strict = by_error<Real>(audit_strictness * std::min(tolerance, options_.accuracy),
                                     scene_.box ? audit_opening_in_box : audit_opening);
  Pass<Real> pass = pass_to(targets, strict, strict);
  pass.multipole_degree = multipole::degree_for(pass.kind.order);
  walker_.for_each_forest(pass, sources_, targets, [&](Walk<Real> const& walk) {
    (pass.kind.softened ? sample_field<Real, true>
                        : sample_field<Real, false>)(exec_, walk, pass.multipole_degree,
                                                     sample.particles, sample.count,
                                                     sample.references);
  });
  Units const units = sources_.cells().units;
  if (far_images_) {
    far_images_->add({targets.cells().bodies, &targets == &sources_, sample.rows, sample.count},
                     units, sample.references);
  }
  return auditor_.judge(exec_, scene_.ranks, targets.cells(), sample, fields, error_scale.in(units),
                        options_.accuracy);
}

template class TreeSolver<float>;
template class TreeSolver<double>;

}  // namespace infall
