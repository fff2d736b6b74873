#include "gravity/derivatives/tide_solver.hpp"

#include <tuning.hpp>

#include "gravity/derivatives/tide_estimates.hpp"

namespace infall {
namespace {

/// The first tolerance, over the accuracy. It passes on smooth sets.
constexpr double first_tide_tolerance = 0.3;
/// A time loop audits its tides once in this many calls, and whenever the last ones overstated the
/// present ones by this share in the mean.
constexpr int calls_per_audit = 64;
constexpr double most_overstatement = 0.1;
/// Where the field sets the work, a looser tolerance saves nothing, and each costs an audit.
constexpr int most_loosenings = 2;

}  // namespace

TideSolver::TideSolver(Exec const& exec, SolverOptions options, Scene const& scene,
                       Gravity& gravity)
    : exec_(exec),
      options_(std::move(options)),
      scene_(scene),
      gravity_(gravity),
      mixed_walk_(exec, options_, scene),
      double_walk_(exec, options_, scene) {}

Evaluation TideSolver::evaluate(bool review) {
  return with_tides(nullptr,
                    [&](TideRequest const& tides) { return gravity_.evaluate(review, tides); });
}

Evaluation TideSolver::field_at(Bodies const& points, FieldStore& fields) {
  calibration_.reset();
  estimates_.reserve(exec_, points.count);
  return with_tides(
      &points, [&](TideRequest const& tides) { return gravity_.field_at(points, fields, tides); });
}

Evaluation TideSolver::with_tides(Bodies const* points,
                                  std::function<Evaluation(TideRequest const&)> const& find_field) {
  tensors_.reset();
  audit_.reset();
  // Forces keep to a method, an angle or an order that the user has chosen.
  bool const may_join = options_.method != Method::tree && !options_.theta && !options_.order;
  TideRequest request{{}, [&](Tensors const& tensors) { tensors_ = tensors; }};
  if (may_join)
    request.walks = {needs_double_ ? nullptr : joint_walk<float>(), joint_walk<double>()};
  Evaluation report = find_field(request);

  if (!tensors_) {
    bool const needs_double = needs_double_ || gravity_.tuning().needs_double ||
                              scene_.total_count <= tuning::reference_sum_limit;
    in_floats_or_double(needs_double, "tides", [&]<class Real>(Real /*precision*/) {
      LentTrees<Real> const trees = gravity_.trees_for<Real>(points);
      Evaluation unreported;
      add_interactions(report, solve<Real>(trees, nullptr, unreported).tally);
      trees.clock.stop(report);
      if (sizeof(Real) == 8) report.precision = Precision::double_;
      return tensors_.has_value();
    });
  }
  if (audit_) report.tide_audit = audit_;
  return report;
}

template <class Real>
JointWalk<Real> TideSolver::joint_walk() {
  return [this](LentTrees<Real> const& trees, FieldRequest<Real> const& field, Evaluation& report) {
    Evaluation own;
    Outcome const outcome = solve(trees, &field, own);
    report.method = own.method;
    report.order = own.order;
    report.exchange = own.exchange;
    report.tide_audit = audit_;
    return outcome;
  };
}

template <class Real>
Outcome TideSolver::solve(LentTrees<Real> const& trees, FieldRequest<Real> const* field,
                          Evaluation& report) {
  Units const units = trees.sources.cells().units;
  Cells<Real> const& targets = trees.targets.cells();
  int const count = targets.bodies.count;
  std::optional<Calibration> const last = std::exchange(calibration_, std::nullopt);
  bool const may_trust = last && last->spared_audits > 0 && last->units.length == units.length &&
                         last->units.mass == units.mass && last->is_softened == trees.is_softened;

  DerivativeProblem<Real> problem{Derivative::tides, trees, field};
  TideScale const scale = scale_of(problem, scene_);
  problem.estimates = estimates_.data();
  if (last) problem.estimate_units = last->units;
  if (&trees.targets == &trees.sources)
    problem.guess = [&] { guess_from_density(exec_, targets, scale, problem.estimates); };
  float* const overstatements = may_trust ? overstatements_.reserve(count + 1) : nullptr;
  problem.estimate = [&](Quad<Real> const* tides) {
    estimate_from_tides(exec_, tides, count, scale, problem.estimates, overstatements);
  };
  problem.is_trusted = [&] {
    return may_trust && scene_.ranks.sum(sum_of(exec_, sum_, overstatements, count)) <=
                            most_overstatement * static_cast<double>(scene_.total_count);
  };

  int image_degree = 0;
  if (trees.far_images != nullptr) {
    double const side = mean_side(*scene_.box);
    double const density = scene_.bodies.total_mass / side / side / side;
    // Even a lattice's tides are seven times its density.
    double const allowed = derivative_allowance * options_.accuracy * density;
    image_degree = may_trust ? last->image_degree : trees.far_images->degree_for_tides(allowed);
    problem.complete = [&](int const* rows, int size, Quad<Real>* tides) {
      for (int axis = 0; axis < 3; ++axis) {
        trees.far_images->add_tides(image_degree, axis, {targets.bodies, false, rows, size}, units,
                                    tides + std::ptrdiff_t{axis} * size);
      }
    };
  }

  auto& walk = std::get<DerivativeWalk<Real>&>(std::tie(mixed_walk_, double_walk_));
  double tolerance = last ? last->tolerance : first_tide_tolerance * options_.accuracy;
  Outcome const outcome = walk.solve(problem, tolerance, report);
  if (!outcome.is_right()) {
    tensors_.reset();
    needs_double_ = needs_double_ || outcome.tally.coincident == 0;
    return outcome;
  }
  if (report.audit) audit_ = report.audit;
  if (report.tolerance > 0) {
    int const earlier = last ? last->loosenings : 0;
    if (earlier == most_loosenings) tolerance = report.tolerance;
    bool const is_loosened = tolerance != report.tolerance;
    // A tolerance is still to be audited if it has been loosened, or has only served a guess.
    int spared = last && !is_loosened ? calls_per_audit - 1 : 0;
    if (last && !report.audit) spared = last->spared_audits - 1;
    calibration_ = {
        units, trees.is_softened, tolerance, image_degree, spared, is_loosened ? earlier + 1 : 0};
  }
  tensors_ = tensors_at(walk.results(), count, units);
  return outcome;
}

}  // namespace infall
