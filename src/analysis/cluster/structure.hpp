#pragma once

#include <cmath>

#include "analysis/cluster/binaries.hpp"
#include "core/ranks/communicator.hpp"

namespace infall::analysis {

inline constexpr std::array lagrangian_percents{1, 5, 10, 30, 50, 70, 90};

/// Of an isolated system. What it has too few stars or too little mass for is NaN.
struct Structure {
  /// The mean position by density (Casertano and Hut 1985), or else the centre of mass.
  Vector3 centre{NAN, NAN, NAN};
  /// The rms distance from there by density squared, and the mean density by density.
  double core_radius = NAN;
  double core_density = NAN;
  /// About the centre, the least radii that hold `lagrangian_percents` of the mass.
  std::vector<double> lagrangian_radii = std::vector<double>(lagrangian_percents.size(), NAN);
  std::vector<Binary> binaries{};

  [[nodiscard]] std::uint64_t hard_binaries() const;
};

Structure measure_structure(Particles stars, double gravitational_constant);
/// Collective. Rank 0 takes all ranks' stars, so that their number changes no bit, and it alone
/// gets the result.
Structure measure_structure(Particles share, double gravitational_constant,
                            Communicator const& ranks);

}  // namespace infall::analysis
