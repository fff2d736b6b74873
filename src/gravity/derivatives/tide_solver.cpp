#include "gravity/derivatives/tide_solver.hpp"

#include <tuning.hpp>

#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

/// The first tolerance, over the accuracy. It passes on smooth sets.
constexpr double first_tide_tolerance = 0.24;
/// A tide counts as at least this share of the total mass over the extent cubed, or of the mean
/// density in a box.
constexpr double least_open_tide = 1e-3;
constexpr double least_periodic_tide = 0.1;
/// A time loop audits its tides once in this many calls, and whenever the last ones overstated the
/// present ones by this share in the mean.
constexpr int calls_per_audit = 64;
constexpr double most_overstatement = 0.1;

/// A source that errs by a in the acceleration errs by about a / d in the tide. The nearest cells
/// are about as far as a bucket's mass would be, if it gave the whole tide.
///
/// Returns the sum of the shares by which the earlier estimates, if any, were too large.
template <class Real>
double estimate_from_tides(Exec const& exec, ReducePlan<Sums<1>>& plan, Quad<Real> const* tides,
                           int count, double least, double bucket_mass, bool has_earlier,
                           Quad<double>* estimates) {
  if (count == 0) return 0;
  Sums<1> const sum = plan.reduce(
      "infall::derivatives::estimate_tides", exec, count, KOKKOS_LAMBDA(int row) {
        double size2 = least * least;
        for (std::ptrdiff_t k = 0; k < 3; ++k)
          size2 += norm2(as<double>(xyz(tides[k * count + row])));
        double const earlier = has_earlier ? estimates[row].x : 0;
        double const now = std::cbrt(size2 * bucket_mass);
        estimates[row] = {now, 0, 0, least};
        return Sums<1>{earlier <= now ? 0 : min(earlier / now - 1, 10.0)};
      });
  return sum.values[0];
}

}  // namespace

TideSolver::TideSolver(Exec const& exec, SolverOptions options, Scene const& scene,
                       Gravity& gravity)
    : exec_(exec), options_(std::move(options)), scene_(scene), gravity_(gravity) {
  if (scene.box) far_images_.emplace(exec, scene.ranks, *scene.box);
}

auto TideSolver::evaluate(Bodies const* points, Evaluation& report) -> Tensors {
  if (far_images_) {
    double const side = mean_side(*scene_.box);
    double const density = scene_.bodies.total_mass / side / side / side;
    far_images_->set_sources(scene_.bodies, FarImages::lowest_degree);
    // Even a lattice's tides are seven times its density.
    far_images_->settle_degree_for_tides(derivative_allowance * options_.accuracy * density);
  }
  Tensors tensors;
  bool const needs_double =
      gravity_.tuning().needs_double || scene_.total_count <= tuning::reference_sum_limit;
  in_floats_or_double(needs_double, "tides", [&]<class Real>(Real /*precision*/) {
    return attempt<Real>(points, tensors, report);
  });
  return tensors;
}

template <class Real>
bool TideSolver::attempt(Bodies const* points, Tensors& tensors, Evaluation& report) {
  report = {};
  auto& made = std::get<std::unique_ptr<Solvers<Real>>>(solvers_);
  if (!made) made.reset(new Solvers<Real>{{exec_, options_, scene_}, {exec_, options_, scene_}});
  made->own_trees.mark_reordered();
  TreeSolver<Real>* const lender = gravity_.tree_of_field<Real>();
  TreeSolver<Real>& builder = lender != nullptr ? *lender : made->own_trees;
  DerivativeProblem<Real> problem{Derivative::tides, builder.trees_for(points),
                                  builder.tuning().settings.kind.softened};

  Units const units = problem.trees.sources.cells().units;
  Bodies const& targets = problem.trees.targets.cells().bodies;
  double const mass = scene_.bodies.total_mass * units.mass;
  double const side = scene_.box ? mean_side(*scene_.box) * units.length : extent_of(problem);
  double const least =
      (scene_.box ? least_periodic_tide : least_open_tide) * mass / (side * side * side);
  double const bucket_mass =
      mass * tuning::bucket_size /
      std::max<double>(static_cast<double>(scene_.total_count), tuning::bucket_size);
  problem.estimates =
      points != nullptr ? point_estimates_.reserve(targets.count + 1) : estimates_.data();
  if (points == nullptr) problem.estimate_units = std::exchange(estimate_units_, std::nullopt);
  bool const may_trust = problem.estimate_units && spared_audits_ > 0 &&
                         problem.estimate_units->length == units.length &&
                         problem.estimate_units->mass == units.mass;
  double overstatement = 0;
  problem.estimate = [&](Quad<Real> const* tides) {
    overstatement = estimate_from_tides(exec_, overstatement_, tides, targets.count, least,
                                        bucket_mass, may_trust, problem.estimates);
  };
  problem.is_trusted = [&] {
    return may_trust && scene_.ranks.sum(overstatement) <=
                            most_overstatement * static_cast<double>(scene_.total_count);
  };
  if (far_images_) {
    problem.complete = [&](int const* rows, int count, Quad<Real>* tides) {
      for (int axis = 0; axis < 3; ++axis) {
        far_images_->add_tides(axis, {targets, false, rows, count}, units,
                               tides + std::ptrdiff_t{axis} * count);
      }
    };
  }

  double tolerance = problem.estimate_units ? tolerance_ : first_tide_tolerance * options_.accuracy;
  Quad<Real> const* const tides = made->walk.solve(problem, tolerance, report);
  if (tides == nullptr) return false;
  if (points == nullptr && report.tolerance > 0) {
    estimate_units_ = units;
    // A tolerance that has been loosened is still to be audited.
    --spared_audits_;
    if (report.audit) spared_audits_ = tolerance == report.tolerance ? calls_per_audit - 1 : 0;
    tolerance_ = tolerance;
  }
  for (int axis = 0; axis < 3; ++axis) {
    tensors[axis] = Field(QuadArray(tides + std::ptrdiff_t{axis} * targets.count), units);
    tensors[axis].acceleration_unit *= units.length;
  }
  return true;
}

}  // namespace infall
