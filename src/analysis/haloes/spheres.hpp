#pragma once

#include "analysis/groups.hpp"
#include "tree/neighbour_tree.hpp"

namespace infall::analysis {

/// Collective. Gives each group its sphere, which starts from its core. Every particle is in the
/// `cells` of just one rank.
void settle_spheres(Exec const& exec, Matter const& matter, NeighbourCells const& cells,
                    GroupOptions const& options, std::vector<Group>& groups);

}  // namespace infall::analysis
