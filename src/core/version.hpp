#pragma once

#include <string>

namespace infall {

/// The git commit that this build was configured from.
std::string commit();

}  // namespace infall
