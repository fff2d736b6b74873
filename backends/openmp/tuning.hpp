#pragma once

// Measured on a Zen 3 core. cuda/tuning.hpp explains each.

namespace infall::tuning {

inline constexpr bool interleave_threads = false;
inline constexpr int keys_per_thread = 16;
inline constexpr int bucket_size = 64;
inline constexpr int spline_bucket_size = 32;
/// One register of targets; emulated warps split as real ones do.
constexpr int tile_size(int lanes) { return lanes < 16 ? lanes : 16; }
constexpr int near_batch(int lanes) { return lanes < 32 ? lanes : 32; }
constexpr int pair_loop_unroll(int lanes) { return lanes <= 16 ? 1 : 4; }
constexpr int far_field_registers(int /*real_bytes*/, int /*order*/, bool /*softened*/) {
  return 0;
}
inline constexpr int near_field_extra_registers = 0;
inline constexpr int direct_targets_per_lane = 2;
inline constexpr int reference_sum_limit = 128;
inline constexpr int direct_sum_limit = 2500;
inline constexpr int first_direct_sum_limit = 16000;
inline constexpr int groups_to_fill_device = 256;
inline constexpr int ensemble_lanes = 0;  ///< Unused: the threads are counted.

}  // namespace infall::tuning
