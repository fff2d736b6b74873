#pragma once

#include <cstdint>
#include <functional>

#include "models/random_stream.hpp"

namespace infall::models {

/// A run of consecutive particles of equal mass, drawn from one distribution.
struct Component {
  std::uint64_t count;
  double mass;  ///< Of all of them.
  std::function<PhaseSpacePoint(RandomStream&)> sample;
  std::uint8_t type = 1;
  double softening = 0;
};

}  // namespace infall::models
