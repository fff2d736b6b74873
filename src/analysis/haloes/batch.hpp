#pragma once

#include <bit>

#include "analysis/groups.hpp"
#include "analysis/haloes/segments.hpp"
#include "primitives/plans.hpp"

namespace infall::analysis {

/// A particle on its way to the rank that has its group's batch.
struct Member {
  Quad<double> position_mass;
  Triple<double> velocity;
  double softening;
  double density;
  double core_radius;
  std::uint64_t row;
  std::int64_t group;
};

/// Whole groups on one device, as kernels see them. Each one's members are in the order of their
/// rows, so nothing that is computed from them depends on where they came from.
struct Haloes : Segments {
  Group* groups;
  int const* halo_of;
  Quad<double> const* offset_mass;   ///< From the densest member, to the nearest image.
  Triple<double> const* velocities;  ///< With the Hubble flow about that member.
  double const* softenings;
  double const* density_shares;  ///< Over that member's density.
};

/// A sort key has a halo's number within its batch above this many bits.
inline constexpr int bits_below_halo = 42;
inline constexpr int most_haloes_a_batch = 1 << (64 - bits_below_halo);

/// Those of a key that need sorting.
inline int key_bits(Segments const& segments) {
  return bits_below_halo + static_cast<int>(std::bit_width(segments.haloes - 1U));
}

INFALL_FUNCTION Vector3 shifted(Vector3 const& origin, Triple<double> const& offset) {
  return {origin[0] + offset.x, origin[1] + offset.y, origin[2] + offset.z};
}

/// Owns what Haloes points to, for one batch after another.
class Batch {
 public:
  explicit Batch(Exec const& exec) : exec_(exec) {}

  /// Takes all members of the groups with these sizes, numbered from `first_group`, in any order.
  /// Gives the groups all but their spheres and bound parts.
  Haloes arrange(Member const* arrived, int first_group, std::span<std::uint64_t const> sizes,
                 GroupOptions const& options);
  /// The place of each of the haloes' members among those that arrived.
  [[nodiscard]] int const* arrival_order() const { return order_.values(); }
  [[nodiscard]] std::vector<Group> download(Haloes const& haloes) const {
    return groups_.download(exec_, haloes.haloes);
  }

 private:
  Exec exec_;
  SortedKeys order_;
  Allocation scratch_{"infall::analysis::chunk_sums"};
  Buffer<int> starts_{"infall::analysis::halo_starts"};
  Buffer<int> chunk_starts_{"infall::analysis::chunk_starts"};
  Buffer<Group> groups_{"infall::analysis::groups"};
  Buffer<double> peak_densities_{"infall::analysis::peak_densities"};
  Buffer<int> halo_of_{"infall::analysis::halo_of"};
  Buffer<Quad<double>> offset_mass_{"infall::analysis::offsets"};
  Buffer<Triple<double>> velocities_{"infall::analysis::member_velocities"};
  Buffer<double> softenings_{"infall::analysis::member_softenings"};
  Buffer<double> density_shares_{"infall::analysis::density_shares"};
};

}  // namespace infall::analysis
