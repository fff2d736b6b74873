#pragma once

// The registers that a lane of each kernel may take on a GPU. Fewer let more warps run at once, and
// too few spill to memory. A kernel gets more on a GPU that has no room for that many warps anyway.
// A CPU's compiler is not told. The far field's differ by vendor, and are in each tuning.hpp.

#include <tuning.hpp>

namespace infall::tuning::registers {

/// All that one lane can address.
inline constexpr int most = 255;

constexpr int measure_buckets(int real_bytes) { return real_bytes == 4 ? 48 : 96; }

constexpr int upward(int real_bytes, int order) {
  return real_bytes == 4 && order <= 5 ? 128 : most;
}

constexpr int near_field(int real_bytes, bool softened) {
  return ((softened ? 80 : 64) + near_field_extra_registers) * real_bytes / 4;
}

constexpr int sample_field(int real_bytes) { return real_bytes == 4 ? 96 : most; }

constexpr int direct_sum(int real_bytes) { return real_bytes == 4 ? 128 : most; }
inline constexpr int reference_sum = 128;

inline constexpr int box_moments = 168;
inline constexpr int add_box_moments = 32;
inline constexpr int far_images = 168;

inline constexpr int halo_opening = 128;
inline constexpr int neighbourhoods = 128;

constexpr int hermite_sum(bool has_snap) { return has_snap ? 168 : 128; }
inline constexpr int hermite_add_parts = 96;

/// For a lane that holds this many three-vectors.
constexpr int ensemble(int vectors) { return vectors <= 4 ? 128 : (vectors <= 9 ? 168 : most); }

}  // namespace infall::tuning::registers
