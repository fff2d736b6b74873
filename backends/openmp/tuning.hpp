#pragma once

// Measured on a Zen 3 core. cuda/tuning.hpp explains each.

namespace infall::tuning {

inline constexpr int lone_team_size = 1;
/// Emulated warps take the paths that real ones do.
constexpr int upward_lanes(int lanes) { return lanes <= 16 ? lanes : 8; }
inline constexpr int far_field_top_nodes = 16;
inline constexpr int near_field_split_buckets = 64;
inline constexpr double substep_latency = 500;
inline constexpr int keys_per_thread = 16;
inline constexpr int bucket_size = 64;
inline constexpr int spline_bucket_size = 32;
/// One register of targets; emulated warps split as real ones do.
constexpr int tile_size(int lanes) { return lanes < 16 ? lanes : 16; }
constexpr int near_batch(int lanes) { return lanes <= 32 ? lanes : 31; }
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
