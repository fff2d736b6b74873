#pragma once

// Taken over from the H100; not measured on an AMD GPU. cuda/tuning.hpp explains each.

#include <architectures.hpp>

namespace infall::tuning {

inline constexpr Architecture gpu = architecture_named(gpu_built_for);

inline constexpr int warps_per_team = 2;
inline constexpr int lone_team_size = 256;
constexpr int upward_lanes(int /*lanes*/) { return 8; }
inline constexpr int far_field_top_nodes = 1024;
inline constexpr int near_field_split_buckets = 16384;
inline constexpr double substep_latency = 2e5;
inline constexpr int keys_per_thread = 1;
inline constexpr int bucket_size = 64;
inline constexpr int spline_bucket_size = 48;
constexpr int tile_size(int /*lanes*/) { return 16; }
/// With one more, a compute unit would not hold the scratch of 16 warps.
constexpr int near_batch(int /*lanes*/) { return 31; }
/// 1, 2 or 4.
constexpr int pair_loop_unroll(int /*lanes*/) { return 4; }
/// From the compilers' reports. Past 256, a lane takes the matrix units' registers too.
constexpr int far_field_registers(int real_bytes, int order, bool softened) {
  if (real_bytes == 8 || (softened && order > 5)) return 512;
  if (order <= 4) return 128;
  return order == 5 && !softened ? 168 : 256;
}
inline constexpr int near_field_extra_registers = 0;
inline constexpr int direct_targets_per_lane = 4;
inline constexpr int reference_sum_limit = 2048;
inline constexpr int direct_sum_limit = 16384;
inline constexpr int first_direct_sum_limit = 65536;
inline constexpr int groups_to_fill_device = 8192;
inline constexpr int ensemble_lanes = 65536;

}  // namespace infall::tuning
