#pragma once

#include "io/write.hpp"

namespace infall::io {

/// Collective. Refuses a destination whose single precision cannot tell two of the positions apart.
/// That includes two which are within one float's step of each other, and whose separation rounding
/// would change by more than half: a cluster far out along x would become a sheet.
void refuse_merged_points(Destination const& destination, Particles const& particles,
                          Communicator const& ranks);

}  // namespace infall::io
