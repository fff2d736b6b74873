#pragma once

// For the Hermite integrators and their direct sums. Measured on an H100.

namespace infall::tuning {

/// A lane takes this many of many targets.
constexpr int hermite_targets_per_lane(int real_bytes) { return real_bytes == 4 ? 4 : 2; }
/// Up to this many targets are few. Lanes then split the sources as well, in this many slices.
constexpr int hermite_few_targets(int /*lanes*/) { return 512; }
constexpr int hermite_slices(int /*lanes*/) { return 8; }
inline constexpr int hermite_few_per_lane = 2;
/// The sources are cut into parts until there are this many lane groups...
inline constexpr int hermite_groups = 1056;
/// ...or a part has this many tiles.
inline constexpr int hermite_least_tiles = 1;
/// Up to this many pairs, one host thread is done before a launch would be.
inline constexpr int hermite_host_pairs = 2560;
/// Likewise for the block steps of a cluster of up to this many stars.
inline constexpr int hermite_host_stars = 128;
/// The threads that share a large cluster of the hybrid's.
inline constexpr int cluster_team_size = 32;
/// Up to this many of its clusters that need long work are left to the host, whose threads take
/// each about a hundred times faster.
inline constexpr int hybrid_host_clusters = 8192;

}  // namespace infall::tuning
