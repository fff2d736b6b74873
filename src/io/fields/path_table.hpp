#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "io/table/table.hpp"

namespace infall::io {

/// The table that a field's centre follows, as it is written.
struct PathTable {
  /// t x y z vx vy vz, in order of time.
  std::vector<std::array<double, 7>> rows;
  std::array<std::string, 7> units;  ///< Of the columns. Empty where the header gives none.
  bool has_velocities = false;
};

/// Every snapshot holds the table.
inline constexpr std::size_t max_path_rows = 100'000;

PathTable read_path(Table& table);

}  // namespace infall::io
