#include "gravity/derivatives/gradient_solver.hpp"

#include <tuning.hpp>

#include "gravity/derivatives/nearby.hpp"

namespace infall {
namespace {

/// The first tolerance, over the accuracy.
constexpr double first_gradient_tolerance = 0.4;
/// A gradient counts as at least this many times its dipole times the density nearby. The terms
/// that may cancel in it are about 20 times that product.
constexpr double least_gradient_density = 1e-2;
/// Likewise when cells are accepted, since their errors cancel too.
constexpr double accepted_gradient_density = 4;

ChargeTotals sum_charges(Exec const& exec, ReducePlan<ChargeTotals>& plan, Charged const& set) {
  return plan.reduce(
      "infall::derivatives::totals", exec, set.bodies.count, KOKKOS_LAMBDA(int row) {
        Quad<double> const dipole = set.dipole(row);
        // `length` would hide a NaN.
        double const poison = 0 * (dipole.x + dipole.y + dipole.z);
        return ChargeTotals{set.bodies.position_mass[row].w, length(xyz(dipole)) + poison,
                            abs(dipole.w)};
      });
}

double inverse_or_zero(double total) { return total > 0 ? 1 / total : 0; }

/// A source's strength is the sum of its shares in the three totals. So a cell's strength bounds
/// all that it holds, whatever the signs.
Bodies with_strengths(Exec const& exec, Charged const& set, ChargeTotals const& totals,
                      Quad<double>* room) {
  ChargeTotals const per{inverse_or_zero(totals.mass), inverse_or_zero(totals.dipole),
                         inverse_or_zero(totals.charge)};
  for_each_index(
      "infall::derivatives::strengths", exec, set.bodies.count, KOKKOS_LAMBDA(int row) {
        Quad<double> const body = set.bodies.position_mass[row];
        Quad<double> const dipole = set.dipole(row);
        room[row] = join(xyz(body), body.w * per.mass + length(xyz(dipole)) * per.dipole +
                                        abs(dipole.w) * per.charge);
      });
  Bodies bodies = set.bodies;
  bodies.position_mass = QuadArray(room);
  // Any total from 1 to 2 leaves the strengths as they are in the tree's units.
  bodies.total_mass = 1;
  return bodies;
}

/// In curve order, times `scales`.
template <class Real>
Charges<Real> gather_charges(Exec const& exec, Charged const& set, int const* rows,
                             ChargeTotals const& scales, Real* masses, Quad<Real>* dipoles) {
  for_each_index(
      "infall::derivatives::charges", exec, set.bodies.count, KOKKOS_LAMBDA(int k) {
        Quad<double> const dipole = set.dipole(rows[k]);
        masses[k] = static_cast<Real>(set.bodies.position_mass[rows[k]].w * scales.mass);
        dipoles[k] = as<Real>(join(xyz(dipole) * scales.dipole, dipole.w * scales.charge));
      });
  return {masses, dipoles};
}

/// Chi passes through zero and has no bound. This geometric mean of its size is near the median.
template <class Real>
double find_typical_chi(Exec const& exec, ReducePlan<Sums<2>>& plan, Quad<Real> const* gradients,
                        int count) {
  int const samples = std::min(count, 4096);
  Sums<2> const sums = plan.reduce(
      "infall::derivatives::typical_chi", exec, samples, KOKKOS_LAMBDA(int k) {
        double const size = abs(gradients[sample_index(k, samples, count, 0)].w);
        return size > 0 ? Sums<2>{std::log(size), 1} : Sums<2>{};
      });
  return sums.values[1] > 0 ? std::exp(sums.values[0] / sums.values[1]) : 0;
}

/// Turns gradients into the accelerations against which the acceptance test counts errors, with a
/// thread for each bucket.
template <class Real>
struct EstimateFromGradients {
  Cells<Real> targets;
  bool targets_are_sources;
  Charges<Real> charges;
  ChargeTotals sources;
  double extent;
  GradientSolver::Wanted wanted;
  double typical_chi;
  Quad<Real> const* gradients;
  Quad<float>* estimates;

  INFALL_FUNCTION void operator()(int bucket) const {
    Span const span = targets.contents[bucket];
    double const distance = bucket_reach(targets, bucket);
    double const density = targets_are_sources ? highest_density(targets, bucket) : 0;
    // Fitted, since the signs of charges and dipoles mostly let their errors cancel.
    double const chi_gain = sources.dipole / 16 + sources.charge * distance / 48;
    for (int k = span.first; k < span.first + span.count; ++k) {
      int const row = targets.rows[k];
      Quad<double> const dipole = as<double>(charges.dipoles[k]);
      double const mass = charges.masses[k];
      double const own_dipole = sqrt(norm2(xyz(dipole)));
      // A unit of strength at a distance d gives up to (tidal / d + direct) / d^2.
      double const tidal = sources.mass * own_dipole + mass * sources.dipole;
      double const direct = sources.mass * abs(dipole.w) + mass * sources.charge;
      double const terms =
          own_dipole * density + 0.05 * (tidal / extent + direct) / (extent * extent);
      double const size =
          max(sqrt(norm2(as<double>(xyz(gradients[row])))), accepted_gradient_density * terms);
      double const gain = tidal / distance + direct / 3;
      double const for_masses = wanted.masses && chi_gain > 0
                                    ? max(abs(double{gradients[row].w}), typical_chi) / chi_gain
                                    : 1e60;
      double const for_positions = wanted.positions && gain > 0 ? size / gain : 1e60;
      // A bucket's weight must stay within a float.
      estimates[row] = as<float>(Quad<double>{min(min(for_positions, for_masses), 1e30), 0, 0,
                                              min(least_gradient_density * terms, 1e30)});
    }
  }
};

}  // namespace

Field GradientSolver::evaluate(Charged const& sources, Charged const* targets, Wanted wanted,
                               Evaluation& report) {
  ChargeTotals const of_sources = sum_charges(exec_, totals_, sources);
  Request request{sources, targets, wanted, of_sources, of_sources};
  if (targets != nullptr) request.of_both.include(sum_charges(exec_, totals_, *targets));
  if (!std::isfinite(request.of_both.dipole + request.of_both.charge))
    throw InputError("the derivative by an acceleration or a potential is not finite");

  int const count = sources.bodies.count;
  scene_.bodies = with_strengths(exec_, sources, of_sources, strengths_.reserve(count));
  scene_.total_count = count;
  int const most = std::max(count, targets != nullptr ? targets->bodies.count : 0);
  Field gradients;
  in_floats_or_double(
      options_.precision == Precision::double_ || most <= tuning::reference_sum_limit, "gradients",
      [&]<class Real>(Real /*precision*/) { return attempt<Real>(request, gradients, report); });
  return gradients;
}

template <class Real>
bool GradientSolver::attempt(Request const& request, Field& gradients, Evaluation& report) {
  auto& made = std::get<std::unique_ptr<Solvers<Real>>>(solvers_);
  if (!made) made.reset(new Solvers<Real>{{exec_, options_, scene_}, {exec_, options_, scene_}});
  made->trees.mark_reordered();
  bool const is_mutual = request.targets == nullptr;
  DerivativeProblem<Real> problem{
      Derivative::gradients, made->trees.trees_for(is_mutual ? nullptr : &request.targets->bodies)};
  Cells<Real> const& sources = problem.trees.sources.cells();
  Cells<Real> const& targets = problem.trees.targets.cells();

  // The total mass becomes 1, and so does a typical charge, or a dipole over the extent. Their
  // products then fit floats.
  double const unit = sources.units.length;
  double const extent = extent_of(problem);
  ChargeTotals const& both = request.of_both;
  double const charge = both.charge + both.dipole * unit / extent;
  double const per_charge = charge > 0 ? targets.bodies.count / charge : 1;
  ChargeTotals const scales{both.mass > 0 ? 1 / both.mass : 1, per_charge * unit, per_charge};
  std::size_t const first_target = is_mutual ? 0 : sources.bodies.count;
  Real* const masses = made->masses.reserve(first_target + targets.bodies.count);
  Quad<Real>* const dipoles = made->dipoles.reserve(first_target + targets.bodies.count);
  problem.targets = problem.sources =
      gather_charges(exec_, request.sources, sources.rows, scales, masses, dipoles);
  if (!is_mutual) {
    problem.targets = gather_charges(exec_, *request.targets, targets.rows, scales,
                                     masses + first_target, dipoles + first_target);
  }

  ChargeTotals const& own = request.of_sources;
  ChargeTotals const scaled{own.mass * scales.mass, own.dipole * scales.dipole,
                            own.charge * scales.charge};
  problem.estimates = estimates_.reserve(targets.bodies.count);
  problem.estimate = [&](Quad<Real> const* found) {
    double const chi = request.wanted.masses
                           ? find_typical_chi(exec_, logarithms_, found, targets.bodies.count)
                           : 0;
    for_each_index("infall::derivatives::estimate_gradients", exec_, targets.buckets,
                   EstimateFromGradients<Real>{targets, is_mutual, problem.targets, scaled, extent,
                                               request.wanted, chi, found, problem.estimates});
  };
  problem.judges_xyz = request.wanted.positions;
  problem.judges_w = request.wanted.masses;

  double tolerance = first_gradient_tolerance * options_.accuracy;
  Outcome const outcome = made->walk.solve(problem, tolerance, report);
  problem.trees.clock.stop(report);
  if (!outcome.is_right()) return false;
  add_interactions(report, outcome.tally);
  report.precision = sizeof(Real) == 4 ? Precision::mixed : Precision::double_;
  gradients.values = QuadArray(made->walk.results());
  gradients.potential_unit = unit / per_charge;
  gradients.acceleration_unit = gradients.potential_unit * unit / scales.mass;
  return true;
}

}  // namespace infall
