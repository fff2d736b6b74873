#pragma once

// cuda/hermite_tuning.hpp explains each. Emulated warps split as real ones do.

namespace infall::tuning {

constexpr int hermite_targets_per_lane(int /*real_bytes*/) { return 1; }
constexpr int hermite_few_targets(int lanes) { return lanes <= 16 ? lanes / 4 : 64; }
constexpr int hermite_slices(int lanes) { return lanes <= 16 ? lanes : lanes / 8; }
inline constexpr int hermite_few_per_lane = 2;
inline constexpr int hermite_groups = 128;
inline constexpr int hermite_least_tiles = 16;
inline constexpr int hermite_host_pairs = 512;
inline constexpr int hermite_host_stars = 32;
inline constexpr int cluster_team_size = 1;
inline constexpr int hybrid_host_clusters = 8192;

}  // namespace infall::tuning
