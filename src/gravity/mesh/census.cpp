#include "gravity/mesh/census.hpp"

#include "gravity/accuracy/audit.hpp"
#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

CensusTaker::Masses sum_masses(Exec const& exec, ReducePlan<CensusTaker::Masses>& plan,
                               Bodies const& bodies, double per_mean) {
  if (bodies.count == 0) return {};
  return plan.reduce(
      "infall::mesh::sum_masses", exec, bodies.count, KOKKOS_LAMBDA(int row) {
        double const mass = bodies.position_mass[row].w * per_mean;
        return CensusTaker::Masses{mass * mass, mass};
      });
}

/// The pairs of the sample that share a cube. Each is counted by whichever of the two comes later,
/// so the total does not depend on the order.
double count_pairs(Exec const& exec, ReducePlan<Sums<1>>& plan, Bodies const& bodies,
                   Box<double> const& box, Triple<int> cubes, int samples, int* occupancies) {
  Triple<double> const sides = box.high - box.low;
  Sums<1> const pairs = plan.reduce(
      "infall::mesh::count_pairs", exec, samples, KOKKOS_LAMBDA(int k) {
        // Independent draws, since one from each run of sorted particles would avoid neighbours.
        int const row = sample_index(0, 1, bodies.count, k);
        Triple<double> const at = wrapped(bodies.position(row), box) - box.low;
        int const x = min(static_cast<int>(at.x / sides.x * cubes.x), cubes.x - 1);
        int const y = min(static_cast<int>(at.y / sides.y * cubes.y), cubes.y - 1);
        int const z = min(static_cast<int>(at.z / sides.z * cubes.z), cubes.z - 1);
        int const before =
            Kokkos::atomic_fetch_add(&occupancies[(z * cubes.y + y) * cubes.x + x], 1);
        return Sums<1>{static_cast<double>(before)};
      });
  return pairs.values[0];
}

}  // namespace

Census CensusTaker::take(Exec const& exec, Scene const& scene) {
  Bodies const& bodies = scene.bodies;
  Box<double> const& box = *scene.box;
  auto const total = static_cast<double>(scene.total_count);
  Triple<double> const sides =
      (box.high - box.low) * (std::cbrt(total) / mean_side(box) / Census::cube_side);
  Triple<int> const cubes = upper(as<int>(sides), {1, 1, 1});
  int const cube_count = cubes.x * cubes.y * cubes.z;

  // The chance that two particles share a cube. A rank's lie together, so few cubes span two ranks.
  double shared = 0;
  if (double const count = bodies.count; count > 0) {
    int const samples = std::max(bodies.count / 64, std::clamp(bodies.count, 1024, 16384));
    clear(exec, occupancies_.reserve(cube_count), cube_count);
    double const pairs =
        count_pairs(exec, pairs_, bodies, box, cubes, samples, occupancies_.data());
    // Two draws are of the same particle once in `count` times.
    shared = (2 * pairs / samples / (samples - 1) - 1 / count) * (count / total) * (count / total);
  }
  Masses const masses =
      scene.ranks.combine(sum_masses(exec, masses_, bodies, total / bodies.total_mass));
  return {std::max(scene.ranks.sum(shared) * cube_count, 1.0), std::sqrt(masses.squares / total),
          masses.most};
}

}  // namespace infall
