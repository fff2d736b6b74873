#pragma once

// The list of the groups, which all ranks hold.

#include <cstdint>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall::analysis {

/// Some or all of a group.
struct GroupPiece {
  std::uint64_t name;  ///< The whole group's first row.
  std::uint64_t members;
};

struct Numbering {
  std::vector<std::uint64_t> sizes;  ///< Of all groups, in the catalogue's order.
  std::vector<int> of_pieces;        ///< The group of each of this rank's pieces, or -1.
};

/// Collective.
Numbering number_groups(std::vector<GroupPiece> const& pieces, std::uint64_t least_members,
                        Communicator const& ranks);

/// Groups of up to this many members find their potentials pair by pair, and others by the solver.
inline constexpr int most_members_by_pairs = 1024;

/// Cuts the catalogue into batches of groups that are worked on together. Each has just one group
/// or at most `most_members`, and only groups of one of those two kinds. Returns the first group of
/// each, and then the number of groups.
std::vector<int> cut_batches(std::vector<std::uint64_t> const& sizes, std::uint64_t most_members);

}  // namespace infall::analysis
