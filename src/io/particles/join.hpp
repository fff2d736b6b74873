#pragma once

#include <string>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

/// Collective. Puts the particles of `other` after those of `snapshot`, which takes from it what
/// only it states. Both have been through `make_explicit`. If they have an id in common, those of
/// `other` are raised above all others. Returns what the user should know of that, and throws
/// InputError if only one states G, or if they state different units or physics.
std::vector<std::string> join(Snapshot& snapshot, Snapshot other, Communicator const& ranks);

}  // namespace infall::io
