#include "gravity/mesh/mesh_sum.hpp"

#include "core/region.hpp"
#include "core/stopwatch.hpp"

namespace infall {
namespace {

/// The share of the accuracy that the rounding of one pair may take.
constexpr double rounding_share = 0.5;

Triple<int> points_of(MeshSettings const& settings) {
  return {settings.points[0], settings.points[1], settings.points[2]};
}

}  // namespace

template <class Real>
MeshSum<Real>::MeshSum(Exec const& exec, SolverOptions const& options, Scene const& scene)
    : exec_(exec), law_(softening_law(options, true)), accuracy_(options.accuracy), scene_(scene) {}

/// Makes the transforms' plan and the room for them.
template <class Real>
void MeshSum<Real>::prepare(MeshSettings const& settings) {
  if (settings != settings_) influence_.reset();
  if (!fft_ || settings.points != settings_.points) {
    Region const region("infall::mesh::plan_transforms");
    fft_.emplace(exec_, settings.points, int{sizeof(Real)});
  }
  settings_ = settings;
  int const count = scene_.bodies.count;
  mesh_.reserve(Mesh<Real>{points_of(settings), nullptr}.size());
  scratch_.reserve(std::max({CellList<Real>::scratch_bytes(count), fft_->scratch_bytes(),
                             count * (sizeof(Quad<Real>) + 1)}));
}

template <class Real>
PairSum<Real> MeshSum<Real>::smooth_field(MeshSettings const& settings,
                                          InfluenceFunction& influence, Evaluation& report) {
  Region const region("infall::mesh::smooth_field");
  Stopwatch watch(exec_);
  CellGrid<Real> const& grid = cells_.grid();
  Mesh<Real> const mesh{points_of(settings), mesh_.data()};
  spread_masses(exec_, cells_, most_mass_, settings.order, mesh);
  report.upward_seconds = watch.lap();

  fft_->forward(mesh.values, scratch_.data());
  PotentialOffset const offset =
      influence.apply(exec_, mesh, grid.bodies.total_mass * grid.units.mass);
  fft_->inverse(mesh.values, scratch_.data());
  auto* const smooth = static_cast<Quad<Real>*>(scratch_.data());
  interpolate_field(exec_, grid, settings.order, mesh, offset, smooth);
  report.far_seconds = watch.lap();
  return {grid,
          law_,
          settings.cutoff * grid.units.length,
          &influence.splitting(),
          smooth,
          tally_.reset(exec_)};
}

template <class Real>
Outcome MeshSum<Real>::evaluate(MeshSettings const& settings, Triple<int> const& cells,
                                double most_mass, double least_acceleration, Quad<Real>* fields,
                                Evaluation& report) {
  prepare(settings);
  Stopwatch sorting(exec_);
  CellGrid<Real> const& grid =
      cells_.build(exec_, scene_.bodies, *scene_.box, cells, scratch_.data());
  report.tree_seconds = sorting.lap();

  Units const units = grid.units;
  most_mass_ = most_mass * units.mass;
  if (!influence_) {
    influence_.emplace(exec_, grid.sides, points_of(settings), window_of(settings.order),
                       settings.cutoff * units.length);
  }
  PairSum<Real> const pairs = smooth_field(settings, *influence_, report);

  Region const region("infall::mesh::pairs");
  Stopwatch pairing(exec_);
  PairRounding const rounding{rounding_share * accuracy_,
                              ErrorScale{0, least_acceleration}.in(units).least_acceleration,
                              most_mass_};
  auto* const flags =
      static_cast<std::uint8_t*>(scratch_.data()) + grid.bodies.count * sizeof(Quad<Real>);
  add_pairs(exec_, pairs, rounding, flags, fields);
  Outcome const outcome(scene_.ranks, units, tally_.read(exec_));
  report.near_seconds = pairing.lap();
  report.pair_interactions = outcome.tally.p2p;
  return outcome;
}

template <class Real>
Audit MeshSum<Real>::audit(MeshSettings const& stricter, Quad<Real> const* fields,
                           ErrorScale const& error_scale, std::uint64_t seed) {
  KOKKOS_EXPECTS(stricter.points == settings_.points)
  Region const region("infall::gravity::audit");
  CellGrid<Real> const& grid = cells_.grid();
  InfluenceFunction influence(exec_, grid.sides, points_of(stricter), window_of(stricter.order),
                              stricter.cutoff * grid.units.length);
  Evaluation unreported;
  PairSum<Real> const pairs = smooth_field(stricter, influence, unreported);

  // An Auditor reads no more of a tree than this, and of its particles only the masses.
  Cells<Real> targets;
  targets.bodies = grid.bodies;
  targets.units = grid.units;
  targets.rows = grid.rows;
  targets.particles = grid.sites;
  auto const sample = auditor_.draw(exec_, scene_.ranks, targets, seed);
  add_pairs_in_double(exec_, pairs, sample.particles, sample.count, sample.references);
  return auditor_.judge(exec_, scene_.ranks, targets, sample, fields, error_scale.in(grid.units),
                        accuracy_);
}

template class MeshSum<float>;
template class MeshSum<double>;

}  // namespace infall
