#pragma once

#include <bit>
#include <infall/primitives.hpp>
#include <optional>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "gravity/field.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// A distance from the box's low corner, in units that make the longest side at most 2^30. Floats
/// could not resolve neighbours so far from it. Whole numbers can, and their differences are exact.
template <class Real>
using Coordinate = std::conditional_t<sizeof(Real) == 4, int, double>;

/// About the error of a difference of two.
template <class Real>
inline constexpr double coordinate_resolution = sizeof(Real) == 4 ? 1 : 0x1p-22;

/// Those lengths, with masses that make the accelerations about 1.
inline Units cell_units(Box<double> const& box, double total_mass) {
  return {std::ldexp(1.0, 29 - std::ilogb(box.longest_side())),
          std::ldexp(1.0, 58 - std::ilogb(total_mass))};
}

struct CellLayout {
  Box<double> box;  ///< At most 1.5 times as long as that of the units.
  Units units;
  Triple<int> cells;
  Span target_layers;  ///< Along z. The particles of the others need no field.
};

/// Particles sorted into cells, as kernels see them, in the solver's units.
///
/// A pencil is a row of cells along x. The cells are numbered pencil by pencil, so any stretch of a
/// pencil is one run of particles. They are short, so that such a stretch can end almost anywhere.
template <class Real>
struct CellGrid {
  Bodies bodies;
  Units units;
  Triple<double> sides;
  Triple<int> cells;
  Triple<double> cells_per_length;
  Span target_layers;

  /// The bits of three Coordinates, and the mass. A lane group may read its width past the end.
  Quad<Real>* sites;
  int* rows;
  int* starts;  ///< Each cell's first particle, and then the count.

  INFALL_FUNCTION static Triple<Coordinate<Real>> position_of(Quad<Real> const& site) {
    using Bits = Coordinate<Real>;
    return {std::bit_cast<Bits>(site.x), std::bit_cast<Bits>(site.y), std::bit_cast<Bits>(site.z)};
  }
  [[nodiscard]] INFALL_FUNCTION Triple<Coordinate<Real>> position(int particle) const {
    return position_of(Quad<Real>(sites[particle]));
  }
  [[nodiscard]] INFALL_FUNCTION Triple<int> cell_at(Triple<Coordinate<Real>> const& at) const {
    return {min(static_cast<int>(at.x * cells_per_length.x), cells.x - 1),
            min(static_cast<int>(at.y * cells_per_length.y), cells.y - 1),
            min(static_cast<int>(at.z * cells_per_length.z), cells.z - 1)};
  }
  [[nodiscard]] INFALL_FUNCTION int number_of(int x, int y, int z) const {
    return (z * cells.y + y) * cells.x + x;
  }
  [[nodiscard]] INFALL_FUNCTION Span targets() const {
    int const first = starts[number_of(0, 0, target_layers.first)];
    return {first, starts[number_of(0, 0, target_layers.first + target_layers.count)] - first};
  }
  /// The particles of a pencil's cells from `begin` up to `end`.
  [[nodiscard]] INFALL_FUNCTION Span stretch(int begin, int end, int y, int z) const {
    int const first = starts[number_of(begin, y, z)];
    return {first, starts[number_of(end, y, z)] - first};
  }
};

template <class Real>
class CellList {
 public:
  /// What `build` needs of scratch.
  static std::size_t scratch_bytes(int count) { return 4 * sizeof(int) * stride_for(count); }

  /// Sorts the particles, which may lie outside the box. The order within a cell is theirs.
  CellGrid<Real> const& build(Exec const& exec, Bodies const& bodies, CellLayout const& layout,
                              void* scratch);

  [[nodiscard]] CellGrid<Real> const& grid() const { return grid_; }
  /// The most particles in a cell.
  [[nodiscard]] int most_in_cell() const { return most_in_cell_; }

  struct Fullest {
    int count;
    INFALL_FUNCTION void include(Fullest const& other) { count = max(count, other.count); }
  };

 private:
  static std::size_t stride_for(int count) { return (count + std::size_t{63}) / 64 * 64; }

  CellGrid<Real> grid_{};
  int most_in_cell_ = 0;
  std::optional<primitives::SortPlan<std::uint32_t, int>> sort_;
  int capacity_ = 0;
  ReducePlan<Fullest> fullest_;
  Buffer<Quad<Real>> sites_{"infall::mesh::sites"};
  Buffer<int> rows_{"infall::mesh::rows"};
  Buffer<int> starts_{"infall::mesh::starts"};
};

}  // namespace infall
