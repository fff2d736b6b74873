#include "gravity/derivatives/derivative_walk.hpp"

#include <tuning.hpp>

#include "core/region.hpp"
#include "gravity/accuracy/percentiles.hpp"
#include "gravity/accuracy/tolerance_search.hpp"
#include "gravity/walk/criteria.hpp"

namespace infall {
namespace {

/// The near field allows this many times the tolerance, for the least time at equal error.
constexpr double near_allowance = 1.7;
/// The expansions have a degree to spare for the field, which may so have this many times its
/// tolerance.
constexpr double field_allowance = 2;
/// The audit walks for this many targets, with this share of the tolerance and this opening.
constexpr std::uint64_t audit_samples = 4096;
constexpr double strict_share = 0.1;
constexpr double strict_opening = 0.5;
/// A first trial that uses less than this share of what is allowed loosens the next call's, to aim
/// at the second.
constexpr double least_welcome = 0.7;
constexpr double aim = 0.85;

/// A local expansion holds the tide times the radius squared, which must not underflow.
template <class Real>
void widen_points(Exec const& exec, Cells<Real> const& targets) {
  constexpr Real least = sizeof(Real) == 4 ? 1e-3 : least_radius<Real>;
  Quad<Real>* const centres = targets.centre;
  for_each_index(
      "infall::derivatives::widen", exec, targets.nodes,
      KOKKOS_LAMBDA(int node) { centres[node].w = max(centres[node].w, Real{least}); });
}

/// The estimates are for the cells that a bucket accepts. Those of each level above are twice as
/// far, so that the same error in the acceleration is half the error in the tide. No node ends
/// above `share` of its entry in `bounds`, unless that is null.
template <class Real>
void adjust_weights(Exec const& exec, Tree<Real> const& targets, Real const* bounds, Real share) {
  Cells<Real> const cells = targets.cells();
  int const levels = static_cast<int>(targets.levels().size());
  Kokkos::Array<int, max_levels> firsts{};
  for (int level = 0; level < levels; ++level) firsts[level] = targets.levels()[level].first;
  for_each_index(
      "infall::derivatives::adjust_weights", exec, cells.nodes, KOKKOS_LAMBDA(int node) {
        Real& reference = cells.reference_acceleration(node);
        for (int level = 1; level < levels && firsts[level] <= node; ++level) reference *= 2;
        if (bounds != nullptr) reference = min(reference, share * bounds[node]);
      });
}

template <class Real>
void save_weights(Exec const& exec, Cells<Real> const& cells, Real* saved) {
  for_each_index(
      "infall::derivatives::save_weights", exec, cells.nodes,
      KOKKOS_LAMBDA(int node) { saved[node] = cells.reference_acceleration(node); });
}

template <class Real>
void restore_weights(Exec const& exec, Cells<Real> const& cells, Real const* saved) {
  for_each_index(
      "infall::derivatives::restore_weights", exec, cells.nodes,
      KOKKOS_LAMBDA(int node) { cells.reference_acceleration(node) = saved[node]; });
}

/// Their places along the curve, and then their rows.
void draw_sample(Exec const& exec, int const* rows, int targets, int samples, std::uint64_t seed,
                 int* places) {
  for_each_index(
      "infall::derivatives::draw", exec, samples, KOKKOS_LAMBDA(int k) {
        places[k] = sample_index(k, samples, targets, seed);
        places[samples + k] = rows[places[k]];
      });
}

template <class Real>
struct FindMisses {
  int quads;
  int targets;
  int samples;
  int const* rows;
  Quad<Real> const* results;
  Quad<Real> const* references;
  Quad<float> const* estimates;
  typename DerivativeWalk<Real>::Miss* misses;

  INFALL_FUNCTION void operator()(int k) const {
    int const row = rows[k];
    double error2 = 0;
    double size2 = 0;
    for (std::ptrdiff_t quad = 0; quad < quads; ++quad) {
      Triple<double> const exact = as<double>(xyz(references[quad * samples + k]));
      error2 += norm2(as<double>(xyz(results[quad * targets + row])) - exact);
      size2 += norm2(exact);
    }
    double const w = references[k].w;
    misses[k] = {sqrt(error2), max(sqrt(size2), double{estimates[row].w}), abs(results[row].w - w),
                 abs(w)};
  }
};

/// Has a tree's cells point at other moments while it lives.
template <class Real>
class LentMoments {
 public:
  LentMoments(Tree<Real>& tree, MomentTables<Real> const& tables) : tree_(tree), tables_(tables) {
    tree_.swap_moments(tables_);
  }
  LentMoments(LentMoments const&) = delete;
  LentMoments& operator=(LentMoments const&) = delete;
  ~LentMoments() { tree_.swap_moments(tables_); }

 private:
  Tree<Real>& tree_;
  MomentTables<Real> tables_;
};

/// Double has just the softened expansions, which serve without softening too.
template <class Real>
DerivativeKernels<Real> choose_kernels(Derivative wanted, bool is_softened) {
  if constexpr (sizeof(Real) == 4) {
    if (!is_softened) return derivative_kernels<Real, false>(wanted);
  }
  return derivative_kernels<Real, true>(wanted);
}

}  // namespace

template <class Real>
Outcome DerivativeWalk<Real>::solve(Problem const& problem, double& tolerance, Evaluation& report) {
  Region const region("infall::derivatives::solve");
  problem.trees.clock.enter(Phase::upward);
  Tree<Real>& sources = problem.trees.sources;
  Cells<Real> const& targets = problem.trees.targets.cells();
  kernels_ = choose_kernels<Real>(problem.wanted, problem.trees.is_softened);
  LentMoments<Real> const lent(sources, reserve_moments(sources.cells()));
  for (int series = 0; series < kernels_.series; ++series) {
    for (Span const level : sources.levels())
      kernels_.upward(exec_, sources.cells(), problem.sources, series, level);
  }
  widen_points(exec_, targets);
  results_.reserve(std::size_t{1} * kernels_.result_quads * targets.bodies.count + 1);

  auto const walk = [&] {
    if (prefers_pairs(problem)) {
      Pass<Real> pass = pass_of(problem, by_angle<Real>(0, 0), by_angle<Real>(0, 0));
      pass.uses_locals = false;
      return run(problem, pass, report);
    }
    if (!options_.theta) return calibrate(problem, tolerance, report);
    auto const angle = by_angle<Real>(*options_.theta, 0.1 * options_.accuracy);
    return run(problem, pass_of(problem, angle, angle), report);
  };
  if (problem.field == nullptr) return walk();
  // The field's audit will want its own weights back.
  save_weights(exec_, targets, field_weights_.reserve_with_headroom(targets.nodes));
  Outcome const outcome = walk();
  restore_weights(exec_, targets, field_weights_.data());
  return outcome;
}

template <class Real>
MomentTables<Real> DerivativeWalk<Real>::reserve_moments(Cells<Real> const& sources) {
  int const quads = kernels_.series * kernels_.moment_quads;
  std::size_t const size = std::size_t{1} * quads * sources.nodes;
  Quad<Real>* const room = moments_.reserve_with_headroom(2 * size);
  return {room, room + size, quads, quads};
}

template <class Real>
bool DerivativeWalk<Real>::prefers_pairs(Problem const& problem) const {
  if (options_.method == Method::direct) return true;
  if (options_.method != Method::automatic || options_.theta || options_.order) return false;
  auto const count = [&](Tree<Real> const& tree) {
    return scene_.ranks.sum<std::uint64_t>(tree.cells().bodies.count);
  };
  // A box has 27 images or more.
  std::uint64_t const limit = tuning::direct_sum_limit / (scene_.box ? 27 : 1);
  return std::max(count(problem.trees.sources), count(problem.trees.targets)) <= limit;
}

template <class Real>
Outcome DerivativeWalk<Real>::calibrate(Problem const& problem, double& tolerance,
                                        Evaluation& report) {
  Units const units = problem.trees.sources.cells().units;
  bool const is_guess = !problem.estimate_units && problem.guess;
  if (is_guess) {
    problem.guess();
  } else if (!problem.estimate_units) {
    auto const rough = by_angle<Real>(1, 0.3);
    Outcome const outcome = run(problem, pass_of(problem, rough, rough), report);
    if (!outcome.is_sound()) return outcome;
    problem.estimate(results_.data());
  }
  weigh(problem, problem.estimate_units.value_or(units), tolerance);
  double const loosest = 100 * options_.accuracy;
  ToleranceSearch search(loosest);
  for (bool is_first_trial = true;; is_first_trial = false) {
    report.tolerance = tolerance;
    Pass<Real> const pass = pass_of(problem, by_error<Real>(tolerance, 0.9),
                                    by_error<Real>(near_allowance * tolerance, 0.8));
    Outcome outcome = run(problem, pass, report);
    if (!outcome.is_sound()) return outcome;
    problem.estimate(results_.data());
    if (is_first_trial && problem.is_trusted && problem.is_trusted()) return outcome;
    weigh(problem, units, tolerance);
    double const excess = audit(problem, tolerance, report);
    if (excess <= 1) {
      // This result stands, and the next call may spend less.
      if (is_first_trial && !is_guess && excess < least_welcome)
        tolerance = std::min(tolerance * std::pow(aim / std::max(excess, 0.3), 1.3), loosest);
      return outcome;
    }
    // Floats give up early where work brings nothing, since double is still to be tried.
    auto const work = static_cast<double>(sizeof(Real) == 4 ? outcome.tally.p2p : 0);
    std::optional<double> const next = search.after(tolerance, 1.2 * excess, work);
    outcome.is_accurate = false;
    if (!next || !std::isfinite(*next)) return outcome;
    weigh(problem, units, tolerance = *next);
  }
}

template <class Real>
void DerivativeWalk<Real>::weigh(Problem const& problem, Units units, double tolerance) {
  problem.trees.clock.enter(Phase::upward);
  problem.trees.targets.weigh(exec_, Field(QuadArray(problem.estimates), units), {});
  bool const has_field = problem.field != nullptr;
  adjust_weights(
      exec_, problem.trees.targets, has_field ? field_weights_.data() : nullptr,
      static_cast<Real>(has_field ? field_allowance * problem.field->tolerance / tolerance : 0));
}

template <class Real>
Pass<Real> DerivativeWalk<Real>::pass_of(Problem const& problem, Criterion<Real> const& far,
                                         Criterion<Real> const& near) const {
  Tree<Real> const& sources = problem.trees.sources;
  Tree<Real> const& targets = problem.trees.targets;
  // The halo is chosen as for forces whose series lack the same degree.
  int const missing = kernels_.order - 1;
  Pass<Real> pass{make_walk(options_, sources.cells(), targets.cells(), &sources == &targets),
                  {missing, kernels_.softened},
                  true,
                  missing - 1,
                  near};
  pass.walk.criterion = far;
  if (problem.field != nullptr) {
    pass.walk.estimate_check = problem.field->estimate_check;
    Real const negligible = by_error<Real>(problem.field->tolerance, 0).negligible;
    pass.walk.criterion.negligible = std::min(far.negligible, negligible);
    pass.near_criterion.negligible = std::min<Real>(near.negligible, near_allowance * negligible);
  }
  return pass;
}

template <class Real>
Outcome DerivativeWalk<Real>::run(Problem const& problem, Pass<Real> const& pass,
                                  Evaluation& report) {
  std::vector<Span> const& levels = problem.trees.targets.levels();
  int const count = pass.walk.targets.bodies.count;
  std::size_t const per_series = std::size_t{derivative_terms} * count;
  Real* const far = pass.uses_locals ? far_.reserve(kernels_.series * per_series) : nullptr;
  DerivativeStep<Real> step{problem.sources, problem.targets, {},   far, nullptr,
                            count,           results_.data(), false};
  if (problem.field != nullptr) step.fields = problem.field->fields;
  Walker<Real>& walker = problem.trees.walker;
  Tally tally{};
  Tally* const near_tally = tally_.reset(exec_);
  auto const walk_forest = [&](Walk<Real> walk, bool is_last) {
    if (count == 0) return;
    // Each series leaves the same lists.
    for (int series = 0; pass.uses_locals && series < kernels_.series; ++series) {
      Walk<Real> one = walk;
      one.sources.moments += std::ptrdiff_t{series} * kernels_.moment_quads * walk.sources.nodes;
      auto const stage = [&](Walk<Real> const& counting, FarStep<Real> const& level) {
        kernels_.far(exec_, counting, level, far + series * per_series);
      };
      step.lists = walker.descend_whole(one, kernels_.order, levels, stage, tally);
    }
    problem.trees.clock.enter(Phase::near);
    if (is_last) step.reference_accelerations = field_weights_.data();
    walk.criterion = pass.near_criterion;
    walk.tally = near_tally;
    kernels_.near(exec_, walk, step);
    step.adds = true;
  };
  walker.for_each_whole_forest(pass, problem.trees.sources, problem.trees.targets, report.exchange,
                               walk_forest);
  if (problem.complete) problem.complete(nullptr, count, results_.data());
  tally.include(tally_.read(exec_));

  report.method = pass.uses_locals ? Method::fmm : Method::direct;
  report.order = pass.uses_locals ? kernels_.order : 0;
  return {scene_.ranks, pass.walk.sources.units, tally};
}

/// Returns how many times the errors are above what the promise allows.
template <class Real>
double DerivativeWalk<Real>::audit(Problem const& problem, double tolerance, Evaluation& report) {
  Region const region("infall::derivatives::audit");
  problem.trees.clock.enter(Phase::near);
  Cells<Real> const& targets = problem.trees.targets.cells();
  int const count = targets.bodies.count;
  int const samples = share_of_sample(scene_.ranks, audit_samples, count);
  int* const places = sample_.reserve(2 * (audit_samples + 1));
  draw_sample(exec_, targets.rows, count, samples, ++audits_, places);

  Quad<Real>* const references = references_.reserve(kernels_.result_quads * (audit_samples + 1));
  DerivativeStep<Real> step{problem.sources, problem.targets, {},         nullptr,
                            places,          samples,         references, false};
  auto const strict =
      by_error<Real>(strict_share * std::min(tolerance, 10 * options_.accuracy), strict_opening);
  problem.trees.walker.for_each_forest(pass_of(problem, strict, strict), problem.trees.sources,
                                       problem.trees.targets, [&](Walk<Real> const& walk) {
                                         kernels_.near(exec_, walk, step);
                                         step.adds = true;
                                       });
  if (problem.complete) problem.complete(places + samples, samples, references);
  for_each_index(
      "infall::derivatives::misses", exec_, samples,
      FindMisses<Real>{kernels_.result_quads, count, samples, places + samples, results_.data(),
                       references, problem.estimates, misses_.reserve(audit_samples + 1)});

  std::vector<Miss> const misses = scene_.ranks.concatenate(misses_.download(exec_, samples));
  if (misses.empty()) return 0;
  std::vector<double> errors(misses.size());
  std::ranges::transform(misses, errors.begin(), &Miss::w_size);
  double const median_w = quantile(errors, 0.5);
  auto const ratio = [](bool counts, double error, double size) {
    if (!counts || error == 0) return 0.0;
    return error / size < 1e30 ? error / size : 1e30;
  };
  std::ranges::transform(misses, errors.begin(), [&](Miss const& miss) {
    return std::max(ratio(problem.judges_xyz, miss.error, miss.size),
                    ratio(problem.judges_w, miss.w_error, std::max(miss.w_size, median_w)));
  });
  report.audit = percentiles(errors);
  return quantile(errors, judged_quantile(errors.size())) /
         (derivative_allowance * options_.accuracy);
}

template class DerivativeWalk<float>;
template class DerivativeWalk<double>;

}  // namespace infall
