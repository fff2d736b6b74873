#include "gravity/mesh/plan.hpp"

#include <mesh_tuning.hpp>

#include "gravity/mesh/transfer/transfer.hpp"
#include "gravity/periodic/images.hpp"
#include "gravity/softening.hpp"
#include "primitives/fourier/quick_side.hpp"

namespace infall {
namespace {

/// The meshes that are tried, in points along one mean spacing.
constexpr double finenesses[] = {1, 1.25, 1.5, 2, 3};
/// This keeps the memory under 128 bytes a particle, unless the mesh is small anyway.
constexpr double most_points_per_particle = 4.5;
constexpr double small_mesh = 1 << 22;
/// A rank's mesh is indexed by ints.
constexpr double largest_mesh = 2e9;
constexpr int least_side = 16;
constexpr int largest_side = 1 << 16;

/// Over that of floats.
constexpr double double_cost = 2.5;
/// Planning the transforms of another mesh can take as long as ten evaluations.
constexpr double new_mesh_penalty = 1.25;

/// The range of cut-offs, in spacings of the mesh, over which the windows' errors were fitted.
constexpr double least_ratio = 2;
constexpr double most_ratio = 16;
/// Of the shortest side. Under a half, a pair has one image within the cut-off.
constexpr double longest_cutoff = 0.48;

/// In mean spacings. Wider pencils hold too many sources beyond the cut-off, and narrower ones
/// spread a tile of targets too far along them.
constexpr double widest_pencil = 2.8;
constexpr double particles_per_cell = 2;

/// The median among particles at random, which is Holtsmark's, less a little for a Zel'dovich
/// start. It is in units of the mean mass over the mean spacing squared.
constexpr double random_acceleration = 5;

/// The least side from `points` up that transforms quickly.
int mesh_side(double points) {
  return quick_side(std::max(4 * static_cast<int>(std::ceil(points / 4 - 1e-6)), least_side), 4);
}

double point_count(MeshSettings const& settings) {
  return 1.0 * settings.points[0] * settings.points[1] * settings.points[2];
}

}  // namespace

MeshPlanner::MeshPlanner(Scene const& scene, SolverOptions const& options, Census const& census)
    : sides_(scene.box->high - scene.box->low),
      count_(static_cast<double>(scene.total_count)),
      ranks_(scene.ranks.size()),
      spacing_(mean_side(*scene.box) / std::cbrt(count_)),
      unit_acceleration_(scene.bodies.total_mass / count_ / spacing_ / spacing_),
      // Beyond it, Plummer's kernel changes a pair's energy by under a third of what the whole may
      // lose.
      support_(scene.bodies.most_softening * (options.kernel == Kernel::spline
                                                  ? spline_support
                                                  : 4 / std::sqrt(options.accuracy))),
      plummer_(options.kernel == Kernel::plummer ? scene.bodies.most_softening : 0),
      census_(census) {}

/// At the scale of the mesh, over that of particles at random. It is fitted to cosmological boxes.
double MeshPlanner::power() const { return 1 + 8 * (census_.crowding - 1); }

double MeshPlanner::likely_acceleration() const {
  return random_acceleration * unit_acceleration_ * std::pow(power(), 0.75);
}

double MeshPlanner::mesh_spacing(MeshSettings const& settings) const {
  auto const [x, y, z] = settings.points;
  return std::max({sides_.x / x, sides_.y / y, sides_.z / z});
}

double MeshPlanner::error(MeshSettings const& settings) const {
  return std::max(mesh_error(settings), softening_error(settings.cutoff));
}

/// Twice the rms of what Plummer's kernel takes from the pairs beyond the cut-off, 1.5 eps^2 / r^4
/// each.
double MeshPlanner::softening_error(double cutoff) const {
  return 2 * 2.4 * unit_acceleration_ * census_.rms_mass * std::sqrt(power()) *
         std::pow(plummer_ / spacing_, 2) * std::pow(cutoff / spacing_, -2.5);
}

double MeshPlanner::mesh_error(MeshSettings const& settings) const {
  Window const window = window_of(settings.order);
  double const cutoff = settings.cutoff / spacing_;
  // The mesh gives each particle a small force on itself. The promise has room for that as one of
  // the few largest errors, which is what counts for the heaviest.
  double const heaviest = 0.3 * census_.most_mass / (cutoff * cutoff);
  double const masses = std::max(census_.rms_mass * std::sqrt(power() / cutoff), heaviest);
  return unit_acceleration_ * masses * window.error_factor *
         std::pow(settings.cutoff / mesh_spacing(settings), -window.error_slope);
}

// The sums round relative to a neighbour's pull, and the coordinates relative to the box.
bool MeshPlanner::floats_resolve(double error) const {
  return error > unit_acceleration_ * census_.rms_mass * (2e-6 + 2e-8 * largest(sides_) / spacing_);
}

bool MeshPlanner::allows(MeshSettings const& settings) const {
  auto const is_quick = [](int side) { return side < largest_side && side == mesh_side(side); };
  Window const window = settings.is_double ? finest_window : window_of(settings.order);
  if (!std::ranges::all_of(settings.points, is_quick) || settings.order != window.order ||
      !(settings.cutoff >= std::max(least_ratio * mesh_spacing(settings), support_))) {
    return false;
  }
  std::optional<MeshSettings> const audit = stricter(settings);
  if (!audit) return false;
  auto const [x, y, z] = settings.points;
  int const ghosts = 2 * ghost_planes(*audit);
  int const most_planes = (z - 1) / ranks_ + 1 + ghosts;
  return (x + 2.0) * y * most_planes <= largest_mesh && ghosts <= z && ranks_ <= std::min(y, z);
}

int MeshPlanner::ghost_planes(MeshSettings const& settings) const {
  if (ranks_ == 1) return 0;
  return std::max(static_cast<int>(settings.cutoff / sides_.z * settings.points[2]) + 1,
                  settings.order);
}

Triple<int> MeshPlanner::cells(MeshSettings const& settings) const {
  double const cutoff = settings.cutoff;
  double const widest = std::min(widest_pencil * spacing_, widest_cell * mesh_spacing(settings));
  double const width = cutoff / std::ceil(cutoff / widest);
  double const length = particles_per_cell * spacing_ * (spacing_ / width) * (spacing_ / width);
  auto const along = [](double side, double cell, int points) {
    return std::max(static_cast<int>(side / cell), static_cast<int>(points / widest_cell) + 1);
  };
  return {along(sides_.x, cutoff / std::ceil(cutoff / length), settings.points[0]),
          along(sides_.y, width, settings.points[1]), along(sides_.z, width, settings.points[2])};
}

double MeshPlanner::cost(MeshSettings const& settings) const {
  namespace costs = tuning::mesh;
  Triple<int> const grid = cells(settings);
  auto const reach = [&](double side, int count) {
    return 2 * std::ceil(settings.cutoff * count / side) + 1;
  };
  double const pencils = reach(sides_.y, grid.y) * reach(sides_.z, grid.z);
  double const section = sides_.y / grid.y / spacing_ * (sides_.z / grid.z / spacing_);
  // Beyond the nearest pencils, the stretches shorten as the sphere does.
  double const searched = pencils * section * (pencils > 9 ? 1.5 : 2) * settings.cutoff / spacing_;
  // In a clustered box, the excess of neighbours grows about as the 1.2th power of the distance.
  double const cube = std::pow(Census::cube_side, 3);
  double const excess = (census_.crowding - 1) * cube * std::pow(searched / cube, 0.4);
  double const pairs = searched + excess + pencils * (costs::targets(8) + costs::pencil_cost);

  double const per_pair = 1 + 0.06 * (window_of(settings.order).degree - 5);
  double const alone = costs::sort_cost + per_pair * pairs +
                       costs::stencil_cost * std::pow(settings.order, 3) +
                       costs::point_cost * point_count(settings) / count_;
  // A slab's ghosts take about half the work of its own particles.
  double const ghosts = 1.0 * ghost_planes(settings) * ranks_ / settings.points[2];
  return (settings.is_double ? double_cost : 1) * (1 + ghosts) *
         (alone + (ranks_ > 1 ? costs::exchange_cost : 0));
}

// The tree works harder for a finer accuracy, and for a field that is weaker than a random one.
double MeshPlanner::tree_cost(double accuracy, double least_acceleration, bool is_double) const {
  double const weakness =
      std::max(4 * random_acceleration * unit_acceleration_ / least_acceleration, 1.0);
  return (is_double ? double_cost : 1) * tuning::mesh::tree_cost *
         std::pow(weakness * 1e-3 / accuracy, 0.35);
}

std::optional<MeshSettings> MeshPlanner::with_cutoff_for(double most_error,
                                                         MeshSettings settings) const {
  double const spacing = mesh_spacing(settings);
  double const longest =
      std::min(longest_cutoff * std::min({sides_.x, sides_.y, sides_.z}), most_ratio * spacing);
  settings.cutoff = std::max({settings.cutoff, least_ratio * spacing, support_});
  // The errors fall at least as fast as these powers.
  double const slope = window_of(settings.order).error_slope + 0.5;
  settings.cutoff *= std::max({1.0, std::pow(mesh_error(settings) / most_error, 1 / slope),
                               std::pow(softening_error(settings.cutoff) / most_error, 1 / 2.5)});
  if (settings.cutoff > longest) return {};
  return settings;
}

std::optional<MeshSettings> MeshPlanner::stricter(MeshSettings const& settings) const {
  return with_cutoff_for(strictness * error(settings), {settings.points, finest_window.order,
                                                        settings.cutoff, settings.is_double});
}

std::optional<MeshSettings> MeshPlanner::cheapest(double most_error, bool is_double,
                                                  std::array<int, 3> const& points_in_use) const {
  auto const price = [&](MeshSettings const& settings) {
    return cost(settings) * (settings.points == points_in_use ? 1 : new_mesh_penalty);
  };
  double const most_points = std::max(most_points_per_particle * count_, small_mesh);
  // Few particles need more points each, or the cut-off would not fit the box.
  double const coarsest =
      std::min({spacing_, sides_.x / least_side, sides_.y / least_side, sides_.z / least_side});
  std::optional<MeshSettings> best;
  for (double const fineness : finenesses) {
    Triple<double> const points = sides_ * (fineness / coarsest);
    MeshSettings mesh{
        {mesh_side(points.x), mesh_side(points.y), mesh_side(points.z)}, 0, 0, is_double};
    if (point_count(mesh) > most_points) break;
    for (Window const& window : windows) {
      if (is_double && window.order != finest_window.order) continue;
      mesh.order = window.order;
      std::optional<MeshSettings> const settings = with_cutoff_for(most_error, mesh);
      if (settings && allows(*settings) && (!best || price(*settings) < price(*best)))
        best = settings;
    }
  }
  return best;
}

}  // namespace infall
