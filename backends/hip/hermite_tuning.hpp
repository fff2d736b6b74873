#pragma once

// Not measured: these follow the H100's. cuda/hermite_tuning.hpp explains each.

namespace infall::tuning {

constexpr int hermite_targets_per_lane(int /*real_bytes*/) { return 2; }
constexpr int hermite_few_targets(int /*lanes*/) { return 512; }
constexpr int hermite_slices(int lanes) { return lanes / 8; }
inline constexpr int hermite_few_per_lane = 2;
inline constexpr int hermite_groups = 2048;
inline constexpr int hermite_least_tiles = 1;
inline constexpr int hermite_host_pairs = 2560;
inline constexpr int hermite_host_stars = 128;
inline constexpr int cluster_team_size = 64;
inline constexpr int hybrid_host_clusters = 8192;

}  // namespace infall::tuning
