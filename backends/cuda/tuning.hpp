#pragma once

// Measured on an H100. These set how fast a kernel is, never whether it can start.

#include <architectures.hpp>

namespace infall::tuning {

inline constexpr Architecture gpu = architecture_named(gpu_built_for);

inline constexpr int warps_per_team = 2;
/// The threads of a team that takes several small stages of work in one launch.
inline constexpr int lone_team_size = 512;
/// The upward pass gives a node this many lanes, one for each of its particles or children.
constexpr int upward_lanes(int /*lanes*/) { return 8; }
/// The far field starts at the lowest level with at most this many nodes. Those above it would
/// leave the device nearly idle, and save less work than their launches cost.
inline constexpr int far_field_top_nodes = 1024;
/// For up to this many buckets, the near field gives each tile a lane group of its own.
inline constexpr int near_field_split_buckets = 16384;
/// A sub-step's launches and waits take as long as this many particles' forces.
inline constexpr double substep_latency = 2e5;
/// A thread makes this many keys side by side, so that they can share vector instructions.
inline constexpr int keys_per_thread = 1;
/// The most particles in a bucket.
inline constexpr int bucket_size = 64;
/// Likewise, where many pairs are within the spline's support.
inline constexpr int spline_bucket_size = 48;
/// The near field takes a bucket's targets this many at a time.
constexpr int tile_size(int /*lanes*/) { return 16; }
/// It judges this many sources at a time. Its scratch grows with that, and where shared memory is
/// scarce, one less lets two more warps run.
constexpr int near_batch(int /*lanes*/) { return gpu.shared_bytes > 128 * 1024 ? 32 : 31; }
/// 1, 2 or 4.
constexpr int pair_loop_unroll(int /*lanes*/) { return 4; }
/// See register_budgets.hpp.
constexpr int far_field_registers(int real_bytes, int order, bool softened) {
  if (real_bytes == 8 || (softened && order > 4)) return 255;
  return order <= 4 && !softened ? 96 : (order <= 5 ? 128 : 168);
}
/// Volta has no registers that a warp's lanes share, so each lane needs more of its own.
inline constexpr int near_field_extra_registers = gpu.name == "sm_70" ? 32 : 0;
/// The direct sum gives each lane this many targets.
inline constexpr int direct_targets_per_lane = 4;
/// Up to this many particles, a sum in double is done before a sort would be.
inline constexpr int reference_sum_limit = 2048;
/// Up to this many particles, the direct sum beats the multipole method at an accuracy of 1e-3.
inline constexpr int direct_sum_limit = 16384;
/// Likewise for a first call, in which the multipole method must also calibrate itself.
inline constexpr int first_direct_sum_limit = 65536;
/// A sum for few targets splits its sources until it has about this many lane groups.
inline constexpr int groups_to_fill_device = 8192;
/// An ensemble sizes its launches for this many lanes at once, so that each takes about 0.1 s.
inline constexpr int ensemble_lanes = 65536;

}  // namespace infall::tuning
