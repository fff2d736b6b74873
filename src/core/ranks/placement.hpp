#pragma once

#include <string>

#include "core/ranks/communicator.hpp"

namespace infall {

/// Collective. A warning if on some node the ranks' `threads` outnumber the cores that they may
/// use, or else nothing.
std::string oversubscription(Communicator const& ranks, int threads);

}  // namespace infall
