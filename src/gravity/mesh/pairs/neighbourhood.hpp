#pragma once

#include "gravity/mesh/cell_list.hpp"

namespace infall {

/// The runs of particles that may lie within the cut-off of a stretch of a pencil. There is one for
/// each pencil near it and each image of the box along x.
template <class Real>
class Neighbourhood {
 public:
  /// From the cell `first` to that at `last_x`.
  struct Stretch {
    Triple<int> first;
    int last_x;
  };
  struct Run {
    Span particles;
    Triple<Coordinate<Real>> shift;  ///< Takes them to their image near the stretch.
  };

  /// The cut-off must be under half of each side.
  Neighbourhood(CellGrid<Real> const& grid, double cutoff) {
    double const rounding = sizeof(Real) == 4 ? 0.5 : 0;
    periods_ = as<Coordinate<Real>>(grid.sides + Triple<double>{rounding, rounding, rounding});
    Triple<double> const reach = grid.cells_per_length * cutoff;
    cells_per_cutoff_ = static_cast<float>(reach.x);
    cell_y_ = static_cast<float>(1 / reach.y);
    cell_z_ = static_cast<float>(1 / reach.z);
    reach_ = {static_cast<int>(cells_per_cutoff_) + 1, static_cast<int>(std::ceil(reach.y)),
              static_cast<int>(std::ceil(reach.z))};
  }

  [[nodiscard]] INFALL_FUNCTION int pencils() const {
    return (2 * reach_.y + 1) * (2 * reach_.z + 1);
  }
  /// The cells along x that cover the cut-off.
  [[nodiscard]] INFALL_FUNCTION int reach_x() const { return reach_.x; }
  /// Images along x are numbered -1, 0 and 1.
  [[nodiscard]] INFALL_FUNCTION int first_image(Stretch const& stretch) const {
    return stretch.first.x < reach_.x ? -1 : 0;
  }
  [[nodiscard]] INFALL_FUNCTION int last_image(CellGrid<Real> const& grid,
                                               Stretch const& stretch) const {
    return stretch.last_x + reach_.x < grid.cells.x ? 0 : 1;
  }

  [[nodiscard]] INFALL_FUNCTION Run run(CellGrid<Real> const& grid, Stretch const& stretch,
                                        int x_image, int pencil) const {
    Triple<int> const cells = grid.cells;
    int const dy = pencil % (2 * reach_.y + 1) - reach_.y;
    int const dz = pencil / (2 * reach_.y + 1) - reach_.z;
    float const gap_y = max(max(dy, -dy) - 1, 0) * cell_y_;
    float const gap_z = max(max(dz, -dz) - 1, 0) * cell_z_;
    float const half_chord2 = 1 - gap_y * gap_y - gap_z * gap_z;
    if (half_chord2 <= 0) return {};
    int const reach = static_cast<int>(sqrt(half_chord2) * cells_per_cutoff_) + 1;
    int const begin = max(stretch.first.x - reach - x_image * cells.x, 0);
    int const end = min(stretch.last_x + reach + 1 - x_image * cells.x, cells.x);
    if (begin >= end) return {};

    auto const image_of = [](int index, int count) {
      return index < 0 ? -1 : (index < count ? 0 : 1);
    };
    int const y = stretch.first.y + dy;
    int const z = stretch.first.z + dz;
    int const y_image = image_of(y, cells.y);
    int const z_image = image_of(z, cells.z);
    return {grid.stretch(begin, end, y - y_image * cells.y, z - z_image * cells.z),
            {x_image * periods_.x, y_image * periods_.y, z_image * periods_.z}};
  }

  template <class Action>
  INFALL_FUNCTION void for_each_run(CellGrid<Real> const& grid, Stretch const& stretch,
                                    Action const& action) const {
    for (int image = first_image(stretch); image <= last_image(grid, stretch); ++image) {
      for (int pencil = 0; pencil < pencils(); ++pencil) action(run(grid, stretch, image, pencil));
    }
  }

 private:
  Triple<Coordinate<Real>> periods_;
  Triple<int> reach_;
  float cells_per_cutoff_;
  // A pencil's sides, over the cut-off.
  float cell_y_;
  float cell_z_;
};

}  // namespace infall
