#pragma once

#include <cstdint>
#include <vector>

#include "analysis/mass_quanta.hpp"
#include "analysis/pictures/frame.hpp"

namespace infall::analysis {

/// One of a series of grids over a frame, each with cells twice as wide as the last, stored end to
/// end. A wide kernel goes on a coarse grid, so that every particle costs about the same. Each grid
/// has a border of one cell.
struct PyramidLevel {
  int columns;
  int rows;
  std::int64_t first = 0;

  /// Enough for kernels 2^50 pixels wide, which is all that a double resolves.
  static constexpr int count = 48;

  [[nodiscard]] constexpr std::int64_t cell(int column, int row) const {
    return first + std::int64_t{row + 1} * (columns + 2) + column + 1;
  }
  [[nodiscard]] constexpr std::int64_t end() const { return cell(columns, rows) + 1; }
  [[nodiscard]] constexpr PyramidLevel coarser() const {
    return {(columns + 1) / 2, (rows + 1) / 2, end()};
  }
};

/// Adds the particles' quanta to the cells of all levels, on the device.
void deposit(Particles const& particles, std::optional<Vector3> const& box, Frame const& frame,
             int neighbours, MassQuanta const& unit, std::vector<std::uint64_t>& cells);

}  // namespace infall::analysis
