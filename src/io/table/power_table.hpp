#pragma once

#include <array>
#include <filesystem>
#include <vector>

namespace infall::io {

/// Reads text rows that start with k and P(k), as CAMB and CLASS write them, in order of k. Both
/// must be positive. Throws InputError, naming the file and line.
/// Sets any `redshift` to that which the header states, if it does.
std::vector<std::array<double, 2>> read_power_table(std::filesystem::path const& path,
                                                    double* redshift = nullptr);

}  // namespace infall::io
