#include "analysis/density.hpp"

#include "analysis/ranks/slabs.hpp"
#include "analysis/smoothing.hpp"
#include "core/runtime.hpp"
#include "primitives/sparse/product.hpp"
#include "tree/neighbour_search.hpp"

namespace infall::analysis {
namespace {

void extract_masses(Exec const& exec, NeighbourCells const& cells, double* masses) {
  for_each_index(
      "infall::analysis::masses", exec, cells.count,
      KOKKOS_LAMBDA(int i) { masses[i] = cells.particles[i].w; });
}

/// Turns distances into weights. With no `fixed_radius`, a row's is its first distance.
void weigh(Exec const& exec, NeighbourCells const& cells, NeighbourRows const& block,
           double fixed_radius, double* radii_by_row) {
  for_each_index(
      "infall::analysis::weigh", exec, block.rows.count, KOKKOS_LAMBDA(int row) {
        int const first = block.offsets[row];
        Neighbours const found{block.offsets[row + 1] - first, block.columns + first,
                               block.values + first};
        double const radius = fixed_radius > 0 ? fixed_radius : found.distances[0];
        radii_by_row[cells.row(block.rows.first + row)] = radius;
        found.sort(cells);
        for (int k = 0; k < found.size; ++k)
          found.distances[k] = spline_weight(found.distances[k], radius);
      });
}

void divide_by_volumes(Exec const& exec, NeighbourCells const& cells, double const* sums,
                       double const* radii_by_row, double* by_row) {
  for_each_index(
      "infall::analysis::densities", exec, cells.count, KOKKOS_LAMBDA(int i) {
        by_row[cells.row(i)] = smoothed_density(sums[i], radii_by_row[cells.row(i)]);
      });
}

/// By the tree's rows.
void smooth(Exec const& exec, NeighbourCells const& cells, Smoothing const& smoothing,
            double* densities, double* radii) {
  Buffer<double> masses("infall::analysis::masses");
  Buffer<double> sums("infall::analysis::weighted_masses");
  extract_masses(exec, cells, masses.reserve(cells.count));
  sums.reserve(cells.count);
  auto const multiply = [&](NeighbourRows const& block) {
    weigh(exec, cells, block, smoothing.radius.value_or(0), radii);
    SparseRows<double> const weights{block.rows.count, block.column_count, block.entry_count,
                                     block.offsets,    block.columns,      block.values};
    sparse_product(weights, masses.data(), sums.data() + block.rows.first, 1.0, 0.0);
  };
  if (smoothing.radius) {
    find_within(exec, cells, *smoothing.radius, multiply);
  } else {
    find_nearest(exec, cells, smoothing.neighbours, multiply);
  }
  divide_by_volumes(exec, cells, sums.data(), radii, densities);
  fence(exec);
}

}  // namespace

Densities smoothed_densities(Matter const& matter, std::optional<Vector3> const& box,
                             Smoothing const& smoothing) {
  Exec const exec = start_runtime(matter.ranks());
  Slabs const slabs(exec, matter, box,
                    {smoothing.radius ? 0 : smoothing.neighbours, smoothing.radius.value_or(0)});
  NeighbourCells const cells = slabs.cells();
  Buffer<double> densities("infall::analysis::densities");
  Buffer<double> radii("infall::analysis::radii");
  matter.ranks().together([&] {
    smooth(exec, cells, smoothing, densities.reserve(cells.count), radii.reserve(cells.count));
  });
  slabs.send_home(densities);
  slabs.send_home(radii);
  int const count = matter.view().bodies.count;
  return {densities.download(exec, count), radii.download(exec, count)};
}

}  // namespace infall::analysis
