#include "gravity/derivatives/derivative_walk.hpp"

#include <tuning.hpp>

#include "core/region.hpp"
#include "gravity/accuracy/percentiles.hpp"
#include "gravity/accuracy/tolerance_search.hpp"
#include "gravity/walk/criteria.hpp"

namespace infall {
namespace {

/// The near field allows this many times the tolerance, for the least time at equal error.
constexpr double near_allowance = 3;
/// The audit walks for this many targets, with this share of the tolerance and this opening...
constexpr std::uint64_t audit_samples = 2048;
constexpr double strict_share = 0.1;
constexpr double strict_opening = 0.5;
/// ...and judges by this quantile, which is three standard deviations above the 99% promised.
constexpr double judged_quantile = 0.995;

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
/// far, so that the same error in the acceleration is half the error in the tide.
template <class Real>
void loosen_upper_levels(Exec const& exec, Tree<Real> const& targets) {
  Cells<Real> const cells = targets.cells();
  int const levels = static_cast<int>(targets.levels().size());
  Kokkos::Array<int, max_levels> firsts{};
  for (int level = 0; level < levels; ++level) firsts[level] = targets.levels()[level].first;
  for_each_index(
      "infall::derivatives::loosen", exec, cells.nodes - cells.buckets, KOKKOS_LAMBDA(int i) {
        int const node = cells.buckets + i;
        for (int level = 1; level < levels && firsts[level] <= node; ++level)
          cells.reference_acceleration(node) *= 2;
      });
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
  Quad<double> const* estimates;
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
    misses[k] = {sqrt(error2), max(sqrt(size2), estimates[row].w), abs(results[row].w - w), abs(w)};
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
Quad<Real> const* DerivativeWalk<Real>::solve(Problem const& problem, double& tolerance,
                                              Evaluation& report) {
  Region const region("infall::derivatives::solve");
  clock_.start(Phase::upward);
  auto const& [sources, targets] = problem.trees;
  kernels_ = choose_kernels<Real>(problem.wanted, problem.is_softened);
  LentMoments<Real> const lent(sources, reserve_moments(sources.cells()));
  for (int series = 0; series < kernels_.series; ++series) {
    for (Span const level : sources.levels())
      kernels_.upward(exec_, sources.cells(), problem.sources, series, level);
  }
  widen_points(exec_, targets.cells());
  results_.reserve(std::size_t{1} * kernels_.result_quads * targets.cells().bodies.count + 1);

  bool is_right = false;
  if (prefers_pairs(problem)) {
    Pass<Real> pass = pass_of(problem, by_angle<Real>(0, 0), by_angle<Real>(0, 0));
    pass.uses_locals = false;
    is_right = run(problem, pass, report);
  } else if (options_.theta) {
    auto const angle = by_angle<Real>(*options_.theta, 0.1 * options_.accuracy);
    is_right = run(problem, pass_of(problem, angle, angle), report);
  } else {
    is_right = calibrate(problem, tolerance, report);
  }
  report.precision = sizeof(Real) == 4 ? Precision::mixed : Precision::double_;
  clock_.stop(report);
  return is_right ? results_.data() : nullptr;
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
bool DerivativeWalk<Real>::calibrate(Problem const& problem, double& tolerance,
                                     Evaluation& report) {
  Units const units = problem.trees.sources.cells().units;
  if (!problem.estimate_units) {
    auto const rough = by_angle<Real>(1, 0.3);
    if (!run(problem, pass_of(problem, rough, rough), report)) return false;
    problem.estimate(results_.data());
  }
  weigh(problem, problem.estimate_units.value_or(units));
  double const loosest = 100 * options_.accuracy;
  ToleranceSearch search(loosest);
  for (bool is_first_trial = true;; is_first_trial = false) {
    report.tolerance = tolerance;
    Pass<Real> const pass = pass_of(problem, by_error<Real>(tolerance, 0.9),
                                    by_error<Real>(near_allowance * tolerance, 0.8));
    if (!run(problem, pass, report)) return false;
    problem.estimate(results_.data());
    if (is_first_trial && problem.is_trusted && problem.is_trusted()) return true;
    weigh(problem, units);
    double const excess = audit(problem, tolerance, report);
    if (excess <= 1) {
      // This result stands, and the next call may spend less.
      if (is_first_trial && excess < 0.6)
        tolerance = std::min(tolerance * 0.78 / std::max(excess, 0.26), loosest);
      return true;
    }
    // Floats give up early where work brings nothing, since double is still to be tried.
    auto const work = static_cast<double>(sizeof(Real) == 4 ? report.pair_interactions : 0);
    std::optional<double> const next = search.after(tolerance, 1.2 * excess, work);
    if (!next || !std::isfinite(*next)) return false;
    tolerance = *next;
  }
}

template <class Real>
void DerivativeWalk<Real>::weigh(Problem const& problem, Units units) {
  clock_.enter(Phase::upward);
  problem.trees.targets.weigh(exec_, Field(QuadArray(problem.estimates), units), {});
  loosen_upper_levels(exec_, problem.trees.targets);
}

template <class Real>
Pass<Real> DerivativeWalk<Real>::pass_of(Problem const& problem, Criterion<Real> const& far,
                                         Criterion<Real> const& near) const {
  auto const& [sources, targets] = problem.trees;
  // The halo is chosen as for forces whose series lack the same degree.
  int const missing = kernels_.order - 1;
  Pass<Real> pass{make_walk(options_, sources.cells(), targets.cells(), &sources == &targets),
                  {missing, kernels_.softened},
                  true,
                  missing - 1,
                  near};
  pass.walk.criterion = far;
  return pass;
}

/// Returns whether all results are finite.
template <class Real>
bool DerivativeWalk<Real>::run(Problem const& problem, Pass<Real> const& pass, Evaluation& report) {
  std::vector<Span> const& levels = problem.trees.targets.levels();
  int const count = pass.walk.targets.bodies.count;
  std::size_t const per_series = std::size_t{derivative_terms} * count;
  Real* const far = pass.uses_locals ? far_.reserve(kernels_.series * per_series) : nullptr;
  DerivativeStep<Real> step{problem.sources, problem.targets, {},   far, nullptr,
                            count,           results_.data(), false};
  Tally tally{};
  Tally* const near_tally = tally_.reset(exec_);
  auto const walk_forest = [&](Walk<Real> walk) {
    if (count == 0) return;
    // Each series leaves the same lists.
    for (int series = 0; pass.uses_locals && series < kernels_.series; ++series) {
      Walk<Real> one = walk;
      one.sources.moments += std::ptrdiff_t{series} * kernels_.moment_quads * walk.sources.nodes;
      auto const stage = [&](Walk<Real> const& counting, FarStep<Real> const& level) {
        kernels_.far(exec_, counting, level, far + series * per_series);
      };
      step.lists = walker_.descend_whole(one, kernels_.order, levels, stage, tally);
    }
    clock_.enter(Phase::near);
    walk.criterion = pass.near_criterion;
    walk.tally = near_tally;
    kernels_.near(exec_, walk, step);
    step.adds = true;
  };
  walker_.for_each_whole_forest(pass, problem.trees.sources, problem.trees.targets, walk_forest);
  if (problem.complete) problem.complete(nullptr, count, results_.data());
  tally.include(tally_.read(exec_));

  Outcome const outcome(scene_.ranks, pass.walk.sources.units, tally);
  report.method = pass.uses_locals ? Method::fmm : Method::direct;
  report.order = pass.uses_locals ? kernels_.order : 0;
  report.cell_cell_interactions = outcome.tally.m2l;
  report.cell_particle_interactions = outcome.tally.m2p;
  report.pair_interactions = outcome.tally.p2p;
  return outcome.is_sound();
}

/// Returns how many times the errors are above what the promise allows.
template <class Real>
double DerivativeWalk<Real>::audit(Problem const& problem, double tolerance, Evaluation& report) {
  Region const region("infall::derivatives::audit");
  clock_.enter(Phase::near);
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
  walker_.for_each_forest(pass_of(problem, strict, strict), problem.trees.sources,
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
  return quantile(errors, judged_quantile) / (derivative_allowance * options_.accuracy);
}

template class DerivativeWalk<float>;
template class DerivativeWalk<double>;

}  // namespace infall
