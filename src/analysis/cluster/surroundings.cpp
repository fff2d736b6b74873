#include "analysis/cluster/surroundings.hpp"

#include <numbers>

#include "core/runtime.hpp"
#include "tree/neighbour_search.hpp"

namespace infall::analysis {
namespace {

constexpr int density_neighbours = 6;
constexpr double ball_volume = 4 * std::numbers::pi / 3;

void survey(Exec const& exec, NeighbourCells const& cells, NeighbourRows const& block,
            Surroundings* by_row) {
  for_each_index(
      "infall::analysis::surroundings", exec, block.rows.count, KOKKOS_LAMBDA(int row) {
        int const star = block.rows.first + row;
        int const farthest = block.offsets[row];
        Surroundings found{0, HUGE_VAL, -1};
        double nearest_distance = HUGE_VAL;
        double mass = 0;
        for (int entry = farthest; entry < block.offsets[row + 1]; ++entry) {
          int const other = block.columns[entry];
          if (other == star) continue;
          if (entry != farthest) mass += cells.particles[other].w;
          double const distance = block.values[entry];
          found.second_distance = min(found.second_distance, max(distance, nearest_distance));
          if (distance < nearest_distance) found.nearest = cells.row(other);
          nearest_distance = min(nearest_distance, distance);
        }
        double const radius = block.values[farthest];
        if (radius > 0) found.density = mass / ball_volume / radius / radius / radius;
        by_row[cells.row(star)] = found;
      });
}

}  // namespace

std::vector<Surroundings> surroundings_of(Particles const& stars) {
  Exec const exec = start_runtime();
  NeighbourTree const tree(exec, stars, std::nullopt);
  Buffer<Surroundings> found("infall::analysis::surroundings");
  found.reserve(stars.size());
  find_nearest(exec, tree.cells(), density_neighbours + 1, [&](NeighbourRows const& block) {
    survey(exec, tree.cells(), block, found.data());
  });
  return found.download(exec, stars.size());
}

}  // namespace infall::analysis
