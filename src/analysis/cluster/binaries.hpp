#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/cluster/surroundings.hpp"
#include "ensemble/elements.hpp"

namespace infall::analysis {

/// Two stars that are each other's nearest, and bound on an orbit that stays outside their
/// softening and inside the distance to any third star. Of a hierarchy, only the inner pair is one.
struct Binary {
  std::array<std::uint64_t, 2> ids{};  ///< The heavier first.
  std::array<double, 2> masses{};
  BodyState relative{};  ///< The second about the first.
  BodyState centre{};
  double mu = 0;              ///< G times the two masses.
  double binding_energy = 0;  ///< G m1 m2 / 2a.
  /// That over kT, which is two thirds of the mean kinetic energy of the single stars and the
  /// binaries' centres.
  double hardness = 0;

  [[nodiscard]] bool is_hard() const { return hardness > 1; }
};

/// By the earlier of their rows. The stars need velocities.
std::vector<Binary> find_binaries(Particles const& stars, std::span<Surroundings const> around,
                                  double gravitational_constant);

/// The columns of a table of binaries that follow the two ids.
inline constexpr std::array<std::string_view, 18> binary_columns{"m1",       "m2",
                                                                 "a",        "e",
                                                                 "i",        "node",
                                                                 "peri",     "mean_anomaly",
                                                                 "period",   "binding_energy",
                                                                 "hardness", "radius",
                                                                 "x",        "y",
                                                                 "z",        "vx",
                                                                 "vy",       "vz"};
std::array<double, binary_columns.size()> columns_of(Binary const& binary,
                                                     Vector3 const& cluster_centre);

}  // namespace infall::analysis
