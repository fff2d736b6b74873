#pragma once

#include "analysis/groups.hpp"
#include "analysis/ranks/slabs.hpp"

namespace infall::analysis {

/// Collective. Finds the friends-of-friends groups: the particles that chains of steps of at most
/// the linking length connect. Gives each of the slab's particles, in curve order, the number of
/// its group or -1, and returns the sizes of all groups.
std::vector<std::uint64_t> link_friends(Exec const& exec, Matter const& matter, Slabs const& slabs,
                                        GroupOptions const& options, int* numbers);

}  // namespace infall::analysis
