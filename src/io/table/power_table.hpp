#pragma once

#include <array>
#include <filesystem>
#include <vector>

namespace infall::io {

struct PowerTable {
  std::vector<std::array<double, 2>> rows;
  double redshift;  ///< 0 unless the header states another.
};

/// Reads text rows that start with k and P(k), as CAMB and CLASS write them, in order of k. Both
/// must be positive. Throws InputError, naming the file and line.
PowerTable read_power_table(std::filesystem::path const& path);

}  // namespace infall::io
