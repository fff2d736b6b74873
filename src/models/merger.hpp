#pragma once

#include <cstdint>
#include <vector>

#include "models/component.hpp"

namespace infall::models {

/// Two equal disc galaxies on a parabolic orbit in the xy plane: both haloes (type 1), then both
/// discs (type 2), then both bulges (type 3). G and each disc's mass and scale length are 1.
std::vector<Component> merger_components(std::uint64_t count);

}  // namespace infall::models
