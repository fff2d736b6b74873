#pragma once

#include <infall/snapshot.hpp>
#include <string>
#include <vector>

namespace infall::io {

/// Multiplies each length, mass and velocity by its factor, and G and all else accordingly, so that
/// the system moves as it did. Returns the names of the further fields whose units are not known,
/// and which stay as they were.
std::vector<std::string> rescale(Snapshot& snapshot, UnitSystem const& factors);

}  // namespace infall::io
