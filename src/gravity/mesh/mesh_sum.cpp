#include "gravity/mesh/mesh_sum.hpp"

#include "core/region.hpp"
#include "core/stopwatch.hpp"
#include "gravity/accuracy/derivative_promise.hpp"
#include "gravity/accuracy/percentiles.hpp"
#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

/// The share of the accuracy that the rounding of one pair may take.
constexpr double rounding_share = 0.5;

Triple<int> points_of(MeshSettings const& settings) {
  return {settings.points[0], settings.points[1], settings.points[2]};
}

/// A slab's cells are about as high as those of the `whole` box.
CellLayout slab_layout(CellLayout const& whole, Slab const& slab, int whole_planes, int planes,
                       int ghost_planes) {
  int const layers =
      std::max(whole.cells.z * planes / whole_planes, static_cast<int>(planes / widest_cell) + 1);
  // Rounding can put a particle of its own just outside.
  int const ghost_layers = static_cast<int>((ghost_planes - 1e-3) * layers / planes);
  return {slab.box(),
          whole.units,
          {whole.cells.x, whole.cells.y, layers},
          {ghost_layers, layers - 2 * ghost_layers}};
}

/// The sorted particles of a slab that are no ghosts.
template <class Real>
struct OwnParticles {
  int count;
  IndexList places;
  Buffer<Quad<Real>> sites{"infall::mesh::own_sites"};
  Buffer<int> rows{"infall::mesh::own_rows"};
  Buffer<int> sampled{"infall::mesh::own_sample"};

  void find(Exec const& exec, Slab const& slab, CellGrid<Real> const& grid) {
    Buffer<std::uint8_t> by_row("infall::mesh::own_flags");
    std::uint8_t const* const is_own = by_row.upload(exec, slab.own_flags());
    std::uint8_t* const flags = places.flags(grid.bodies.count);
    for_each_index(
        "infall::mesh::flag_own", exec, grid.bodies.count,
        KOKKOS_LAMBDA(int i) { flags[i] = is_own[grid.rows[i]]; });
    count = places.compact(exec, grid.bodies.count);
    pick(exec, grid.sites, places.indices(), count, sites);
    pick(exec, grid.rows, places.indices(), count, rows);
  }

  template <class T>
  static T* pick(Exec const& exec, T const* values, int const* indices, int size, Buffer<T>& into) {
    T* const picked = into.reserve(size);
    for_each_index(
        "infall::mesh::pick_own", exec, size,
        KOKKOS_LAMBDA(int k) { picked[k] = values[indices[k]]; });
    return picked;
  }
};

/// Of the first `count` of a sample, whose `rows` they are.
template <class Real>
std::vector<double> tide_errors(Exec const& exec, TideRows<Real> const& tides, int const* rows,
                                TideRows<Real> const& references, int count, double least) {
  Buffer<double> room("infall::mesh::tide_errors");
  double* const errors = room.reserve(count + 1);
  for_each_index(
      "infall::mesh::compare_tides", exec, count, KOKKOS_LAMBDA(int k) {
        Tide<double> const exact = as<double>(references[k]);
        errors[k] =
            sqrt(norm2(as<double>(tides[rows[k]]) - exact) / max(norm2(exact), least * least));
      });
  return room.download(exec, count);
}

}  // namespace

template <class Real>
MeshSum<Real>::MeshSum(Exec const& exec, SolverOptions const& options, Scene const& scene)
    : exec_(exec), law_(softening_law(options, true)), accuracy_(options.accuracy), scene_(scene) {
  if (scene.ranks.size() > 1) slab_.emplace(exec, scene);
}

/// Fills the cells, and makes room for their mesh.
template <class Real>
void MeshSum<Real>::sort(MeshJob const& job, Evaluation& report) {
  Stopwatch watch(exec_);
  CellLayout layout{*scene_.box, units_, job.cells, {0, job.cells.z}};
  mesh_.points = points_of(job.settings);
  if (slab_) {
    int const whole = mesh_.points.z;
    slab_->gather(whole, job.ghost_planes);
    mesh_.points.z =
        share_of_mesh(whole, scene_.ranks.rank(), scene_.ranks).count + 2 * job.ghost_planes;
    layout = slab_layout(layout, *slab_, whole, mesh_.points.z, job.ghost_planes);
    report.exchange.halo_seconds = watch.lap();
  }
  mesh_.values = mesh_values_.reserve(mesh_.size());

  Bodies const& bodies = slab_ ? slab_->bodies() : scene_.bodies;
  std::size_t const bytes = std::max(CellList<Real>::scratch_bytes(bodies.count),
                                     bodies.count * (sizeof(Quad<Real>) + 1));
  cells_.build(exec_, bodies, layout,
               slab_ ? scratch_.reserve_with_headroom(bytes) : scratch_.reserve(bytes));
  report.tree_seconds = watch.lap();
}

template <class Real>
std::unique_ptr<InfluenceFunction> MeshSum<Real>::influence_for(
    MeshSettings const& settings) const {
  return std::make_unique<InfluenceFunction>(
      exec_, (scene_.box->high - scene_.box->low) * units_.length, points_of(settings),
      window_of(settings.order), settings.cutoff * units_.length);
}

template <class Real>
PairSum<Real> MeshSum<Real>::smooth_field(MeshSettings const& settings,
                                          InfluenceFunction& influence, Evaluation& report) {
  Region const region("infall::mesh::smooth_field");
  Stopwatch watch(exec_);
  double const total_mass = scene_.bodies.total_mass * units_.mass;
  auto const [x, y, z] = settings.points;
  spread_masses(exec_, cells_, {most_mass_, total_mass / x / y / z}, settings.order, mesh_);
  report.upward_seconds = watch.lap();

  PotentialOffset const offset =
      poisson_->solve(mesh_, settings.order, influence, total_mass, scratch_);
  auto* const smooth = static_cast<Quad<Real>*>(scratch_.data());
  Tide<Real>* const smooth_tides =
      tides_.quads != nullptr ? smooth_tides_.reserve(tides_.count + 1) : nullptr;
  interpolate_field(exec_, cells_.grid(), settings.order, mesh_, offset, smooth, smooth_tides);
  report.far_seconds = watch.lap();
  double const cutoff = settings.cutoff * units_.length;
  return {cells_.grid(),      law_, cutoff, &influence.splitting(), smooth, smooth_tides,
          tally_.reset(exec_)};
}

template <class Real>
Outcome MeshSum<Real>::evaluate(MeshJob const& job, Quad<Real>* fields, Evaluation& report) {
  MeshSettings const& settings = job.settings;
  units_ = cell_units(*scene_.box, scene_.bodies.total_mass);
  most_mass_ = job.most_mass * units_.mass;
  if (settings.points != settings_.points)
    poisson_.emplace(exec_, scene_.ranks, points_of(settings));
  if (settings != settings_) influence_ = influence_for(settings);
  settings_ = settings;

  sort(job, report);
  int const count = cells_.grid().bodies.count;
  std::ptrdiff_t const home_count = scene_.bodies.count;
  tides_ = {};
  if (job.has_tides) {
    tides_ = {home_tides_.reserve(3 * home_count + 1), count};
    if (slab_) tides_.quads = slab_tides_.reserve_with_headroom(3 * tides_.count + 1);
  }
  PairSum<Real> const pairs = smooth_field(settings, *influence_, report);

  Region const region("infall::mesh::short_range");
  Stopwatch watch(exec_);
  PairRounding const rounding{rounding_share * accuracy_,
                              ErrorScale{0, job.least_acceleration}.in(units_).least_acceleration,
                              most_mass_};
  auto* const flags = static_cast<std::uint8_t*>(scratch_.data()) + count * sizeof(Quad<Real>);
  add_pairs(exec_, pairs, rounding, flags,
            slab_ ? slab_fields_.reserve_with_headroom(count) : fields, tides_);
  Tally const tally = tally_.read(exec_);
  report.near_seconds = watch.lap();
  if (slab_) {
    slab_->send_home(slab_fields_.data(), fields);
    for (int axis = 0; job.has_tides && axis < 3; ++axis)
      slab_->send_home(tides_.quads + axis * tides_.count, home_tides_.data() + axis * home_count);
    report.exchange.halo_seconds += watch.lap();
  }
  Outcome const outcome(scene_.ranks, units_, tally);
  report.pair_interactions = outcome.tally.p2p;
  return outcome;
}

template <class Real>
MeshAudit MeshSum<Real>::audit(MeshSettings const& stricter, Quad<Real> const* fields,
                               ErrorScale const& error_scale, std::uint64_t seed) {
  KOKKOS_EXPECTS(stricter.points == settings_.points)
  Region const region("infall::gravity::audit");
  std::unique_ptr<InfluenceFunction> const influence = influence_for(stricter);
  Evaluation unreported;
  PairSum<Real> const pairs = smooth_field(stricter, *influence, unreported);

  // An Auditor reads no more of a tree than this, and of its particles only the masses.
  Cells<Real> targets;
  targets.bodies = pairs.grid.bodies;
  targets.units = units_;
  targets.rows = pairs.grid.rows;
  targets.particles = pairs.grid.sites;
  OwnParticles<Real> own{};
  if (slab_) {
    own.find(exec_, *slab_, pairs.grid);
    targets.bodies.count = own.count;
    targets.rows = own.rows.data();
    targets.particles = own.sites.data();
    fields = slab_fields_.data();
  }

  auto const sample = auditor_.draw(exec_, scene_.ranks, targets, seed);
  int const* const sorted =
      slab_ ? own.pick(exec_, own.places.indices(), sample.particles, sample.count, own.sampled)
            : sample.particles;
  bool const has_tides = tides_.quads != nullptr;
  Buffer<Quad<Real>> room("infall::mesh::tide_references");
  TideRows<Real> const references{has_tides ? room.reserve(3 * sample.count + 1) : nullptr,
                                  sample.count};
  add_pairs_in_double(exec_, pairs, sorted, sample.count, sample.references, references);
  return {auditor_.judge(exec_, scene_.ranks, targets, sample, fields, error_scale.in(units_),
                         accuracy_),
          has_tides ? std::optional(judge_tides(sample, references)) : std::nullopt};
}

template <class Real>
Audit MeshSum<Real>::judge_tides(typename Auditor<Real>::Sample const& sample,
                                 TideRows<Real> const& references) {
  double const side = mean_side(*scene_.box) * units_.length;
  double const density = scene_.bodies.total_mass * units_.mass / side / side / side;
  std::vector<double> errors = scene_.ranks.concatenate(tide_errors(
      exec_, tides_, sample.rows, references, sample.drawn, least_periodic_tide * density));
  double const judged = quantile(errors, judged_quantile(errors.size()));
  return {percentiles(std::move(errors)), judged / (derivative_allowance * accuracy_)};
}

template <class Real>
std::optional<Tensors> MeshSum<Real>::tensors() const {
  if (tides_.quads == nullptr) return {};
  return tensors_at(home_tides_.data(), scene_.bodies.count, units_);
}

template class MeshSum<float>;
template class MeshSum<double>;

}  // namespace infall
