#pragma once

#include <cstdint>

namespace infall::hermite {

/// The highest derivative that is summed. Sources are predicted not at all, to the jerk, or to the
/// crackle.
enum class Derivative : std::uint8_t { acceleration, jerk, snap };

/// In `double_single` a coordinate is two floats, for the subtraction, and the rest of a pair's
/// term is float. Long sums are double in all three.
enum class Arithmetic : std::uint8_t { single, double_single, double_ };

}  // namespace infall::hermite
