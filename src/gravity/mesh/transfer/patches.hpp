#pragma once

// The parts of the mesh that lane groups hold in scratch, and a particle's weights within them.

#include <lanes.hpp>
#include <mesh_tuning.hpp>

#include "gravity/mesh/transfer/transfer.hpp"
#include "gravity/mesh/window.hpp"

namespace infall {

/// Calls `action(k)` for each k below `count`, a lane each.
template <class Action>
INFALL_FUNCTION void share_among_lanes(int count, Action const& action) {
  for (int first = 0; first < count; first += lanes::width) {
    lanes::for_each_lane(lanes::all, [&](int lane, int) {
      if (first + lane < count) action(first + lane);
    });
  }
}

/// A block of cells, and the patch of the mesh that its particles touch. A lane group takes one.
template <class Real>
struct Patches {
  static constexpr int capacity = tuning::mesh::patch_points(sizeof(Real));
  /// In spacings. It covers the difference in rounding between a particle's cell and its point.
  static constexpr double margin = 1e-6;

  CellGrid<Real> grid;
  Mesh<Real> mesh;
  Span layers;
  Triple<double> points_per_length;
  Triple<double> points_per_cell;
  Triple<int> extent;  ///< In points. Its x is odd, so that rows start in different banks.
  Triple<int> block;   ///< In cells.
  Triple<int> blocks;

  /// From `first_layer` to the last of the targets.
  Patches(CellGrid<Real> const& cells, Mesh<Real> const& whole, int order, int first_layer)
      : grid(cells),
        mesh(whole),
        layers{first_layer, cells.target_layers.first + cells.target_layers.count - first_layer} {
    Triple<double> const points = as<double>(mesh.points);
    points_per_length = {points.x / grid.sides.x, points.y / grid.sides.y, points.z / grid.sides.z};
    points_per_cell = {points.x / grid.cells.x, points.y / grid.cells.y, points.z / grid.cells.z};
    auto const covering = [&](double span) {
      return static_cast<int>(span + 2 * margin) + 1 + order;
    };
    block.y = tuning::mesh::patch_pencils;
    block.z = std::min(tuning::mesh::patch_pencils, layers.count);
    extent.y = covering(block.y * points_per_cell.y);
    extent.z = covering(block.z * points_per_cell.z);
    int const longest = std::min(capacity / (extent.y * extent.z), tuning::mesh::patch_length);
    extent.x = (longest - 1) | 1;
    block.x = static_cast<int>((extent.x - order - 3 * margin) / points_per_cell.x);
    KOKKOS_EXPECTS(block.x > 0)
    blocks = {(grid.cells.x - 1) / block.x + 1, (grid.cells.y - 1) / block.y + 1,
              (layers.count - 1) / block.z + 1};
  }

  [[nodiscard]] int count() const { return blocks.x * blocks.y * blocks.z; }
  [[nodiscard]] INFALL_FUNCTION int size() const { return extent.x * extent.y * extent.z; }

  struct Patch {
    Triple<int> first_cell;
    Triple<int> origin;  ///< Its first point, which may be -1.
  };

  INFALL_FUNCTION Patch operator[](int number) const {
    Triple<int> const cell{number % blocks.x * block.x, number / blocks.x % blocks.y * block.y,
                           layers.first + number / blocks.x / blocks.y * block.z};
    auto const point = [](double edge) { return static_cast<int>(edge + (1 - margin)) - 1; };
    return {cell,
            {point(cell.x * points_per_cell.x), point(cell.y * points_per_cell.y),
             point(cell.z * points_per_cell.z)}};
  }

  /// Calls `action(index in the patch, index in the mesh)`.
  template <class Action>
  INFALL_FUNCTION void for_each_point(Patch const& patch, Action const& action) const {
    Triple<int> const points = mesh.points;
    Triple<int> const first{(patch.origin.x + points.x) % points.x,
                            (patch.origin.y + points.y) % points.y,
                            (patch.origin.z + points.z) % points.z};
    auto const next = [](int point, int side) { return point + 1 < side ? point + 1 : 0; };
    share_among_lanes(extent.x, [&](int i) {
      int const x = (first.x + i) % points.x;
      for (int k = 0, z = first.z; k < extent.z; ++k, z = next(z, points.z)) {
        for (int j = 0, y = first.y; j < extent.y; ++j, y = next(y, points.y)) {
          action((k * extent.y + j) * extent.x + i, mesh.index(x, y, z));
        }
      }
    });
  }

  /// Calls `action(particle, mass, index of its first point in the patch, offset)`, where the
  /// offset is the variable of the WindowPolynomials.
  template <class Action>
  INFALL_FUNCTION void for_each_particle(Patch const& patch, Action const& action) const {
    Triple<int> const first = patch.first_cell;
    Triple<int> const end =
        lower(first + block, {grid.cells.x, grid.cells.y, layers.first + layers.count});
    for (int z = first.z; z < end.z; ++z) {
      for (int y = first.y; y < end.y; ++y) {
        Span const run = grid.stretch(first.x, end.x, y, z);
        share_among_lanes(run.count, [&](int k) {
          Quad<Real> const site = grid.sites[run.first + k];
          auto const at = grid.position_of(site);
          Triple<double> const exact{at.x * points_per_length.x, at.y * points_per_length.y,
                                     at.z * points_per_length.z};
          Triple<int> const point = as<int>(exact);
          Triple<int> const own = point - patch.origin;
          action(run.first + k, site.w, (own.z * extent.y + own.y) * extent.x + own.x,
                 as<Real>(exact - as<double>(point) - Triple<double>{0.5, 0.5, 0.5}));
        });
      }
    }
  }
};

/// A window's weights along one axis, or their derivatives.
template <class Real, int Order, int Derivative = 0>
struct Weights {
  static constexpr int row = tuning::mesh::stencil_row(Order);
  Real at[row];

  INFALL_FUNCTION explicit Weights(Real offset) {
    constexpr WindowPolynomials<Real, Order, row> polynomials(Derivative);
    INFALL_ALONG_ROW
    for (int k = 0; k < row; ++k) {
      Real sum = polynomials.values[Order - 1 - Derivative][k];
      INFALL_UNROLL
      for (int j = Order - 2 - Derivative; j >= 0; --j)
        sum = sum * offset + polynomials.values[j][k];
      at[k] = sum;
    }
  }
};

}  // namespace infall
