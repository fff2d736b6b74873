#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace infall {

using Vector3 = std::array<double, 3>;

/// Particles in host memory. `positions` and `masses` have one entry a particle;
/// each other column has as many, or is empty.
struct Particles {
  std::vector<Vector3> positions;
  std::vector<double> masses;
  std::vector<Vector3> velocities{};  ///< Empty: at rest.
  std::vector<double> softenings{};   ///< Plummer-equivalent lengths. Empty: zero.
  std::vector<std::uint64_t> ids{};   ///< Empty: the row number, from 0.
  std::vector<std::uint8_t> types{};  ///< GADGET's particle types. Empty: type 1.
  /// Further values, by names of letters, digits and underscores. Each has one entry a particle,
  /// and follows it through a simulation, its checkpoints and its HDF5 snapshots.
  std::map<std::string, std::vector<double>> columns{};

  [[nodiscard]] std::size_t size() const { return positions.size(); }
  [[nodiscard]] std::uint64_t id(std::size_t row) const { return ids.empty() ? row : ids[row]; }
  [[nodiscard]] int type(std::size_t row) const { return types.empty() ? 1 : types[row]; }
};

/// Throws InputError, naming the row (counted from 1), for a value that is not finite or a negative
/// mass or softening; also for columns of different lengths.
void validate(Particles const& particles);

}  // namespace infall
