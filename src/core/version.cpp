#include "core/version.hpp"

#include <infall/runtime.hpp>

namespace infall {

std::string version() { return INFALL_VERSION; }

std::string commit() { return INFALL_COMMIT; }

}  // namespace infall
