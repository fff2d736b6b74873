#pragma once

#include <cstdint>
#include <infall/particles.hpp>
#include <vector>

#include "io/ranks.hpp"

namespace infall::io {

/// The types that a format tells apart.
enum class Grouping : std::uint8_t { all, gadget, tipsy };

/// The type that a particle has in such a format.
inline std::size_t stored_type(int type, Grouping grouping) {
  if (grouping == Grouping::tipsy) return type == 0 || type == 4 ? type : 1;
  return grouping == Grouping::gadget ? std::min(type, 5) : type;
}

/// Where this rank's particles go in a file that groups them by type and otherwise keeps their
/// order.
struct TypeRows {
  std::vector<std::uint64_t> totals;  ///< By type, of all ranks. At least GADGET's six.
  std::vector<Share> own;             ///< By type, among the particles of that type.
  Place place;                        ///< Among all particles, in their present order.
  bool is_sorted = true;              ///< Whether the file keeps that order.
};

TypeRows count_types(Particles const& particles, Grouping grouping, Communicator const& ranks);

/// Calls `visit(row)` for this rank's particles of one type.
template <class Visit>
void for_each_of_type(Particles const& particles, std::size_t type, Grouping grouping,
                      Visit visit) {
  for (std::size_t row = 0; row < particles.size(); ++row) {
    if (stored_type(particles.type(row), grouping) == type) visit(row);
  }
}

inline bool is_cube(Vector3 const& box) { return box[0] == box[1] && box[0] == box[2]; }

inline Vector3 scaled_velocity(Particles const& particles, std::size_t row, double divisor) {
  if (particles.velocities.empty()) return {};
  auto const [x, y, z] = particles.velocities[row];
  return {x / divisor, y / divisor, z / divisor};
}

inline std::uint64_t global_id(Particles const& particles, std::size_t row, Place const& place) {
  return particles.ids.empty() ? place.first + row : particles.ids[row];
}

/// Whether any rank has a particle whose id is not its row.
bool has_own_ids(Particles const& particles, Communicator const& ranks);

}  // namespace infall::io
