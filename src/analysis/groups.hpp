#pragma once

#include <cstdint>
#include <infall/solver.hpp>
#include <optional>
#include <vector>

#include "analysis/matter.hpp"

namespace infall::analysis {

/// The gravity that binds a group's members to each other.
struct Binding {
  double gravitational_constant = 1;
  Kernel kernel = Kernel::spline;
  PairSoftening pair_softening = PairSoftening::max;
  double default_softening = 0;  ///< For particles that have none.
  double expansion = 1;          ///< a, where positions are comoving.
  double hubble_rate = 0;        ///< H(a).
};

/// Which particles `Catalogue::membership` puts in a group.
enum class Membership : std::uint8_t { unwanted, friends, bound };

struct GroupOptions {
  double linking_length = 0;  ///< If it is infinite, all particles are one group of any size.
  std::uint64_t least_members = 16;
  /// The mean density within each group's sphere. It may be infinite, or 0 for no spheres.
  double threshold_density = 1;
  std::optional<Vector3> box{};      ///< The sides of a periodic box.
  std::optional<Binding> binding{};  ///< Unset: `Group::bound` is not found.
  Membership membership = Membership::friends;
};

/// The members that their own gravity holds. If there are none, all but the first two are NaN.
struct BoundPart {
  std::uint64_t members;
  double mass;
  /// The deepest point of their potential, or of point masses the density centre.
  Vector3 centre;
  Vector3 velocity;
  double peak_speed;  ///< Of circular orbits about the centre.
  double peak_radius;
  double half_mass_radius;
  double spin;  ///< Peebles's.
};

struct Group {
  std::uint64_t members;
  double mass;
  std::uint64_t densest;  ///< The row of the member that the sphere is centred on.
  Vector3 centre;         ///< Its position.
  double core_radius;     ///< The distance to the furthest of the particles that give its density.
  Vector3 centre_of_mass;
  Vector3 velocity;
  /// Of all particles in the sphere, members or not. NaN if it would be wider than a periodic box,
  /// or takes in a far larger neighbour.
  double sphere_mass;
  double sphere_radius;
  BoundPart bound;
};

struct Catalogue {
  /// All ranks' groups, by falling number of members, then by their first row.
  std::vector<Group> groups;
  std::vector<int> membership;  ///< The group of each of this rank's particles, or -1.
};

/// Collective. Friends-of-friends groups with their spherical-overdensity masses and bound parts.
/// Their bits do not depend on how the particles are shared.
Catalogue find_groups(Matter const& matter, GroupOptions const& options);

}  // namespace infall::analysis
