#pragma once

// For Ewald's sum on a mesh. Measured on a Zen 3 core. cuda/mesh_tuning.hpp and warp_mesh.hpp
// explain each.

#include <intrinsics.hpp>

#define INFALL_UNROLL _Pragma("GCC unroll 16")
#define INFALL_ALONG_ROW _Pragma("omp simd")

namespace infall {

template <class Unsigned>
void add_within_group(Unsigned* sum, Unsigned term) {
  *sum += term;
}

template <class Unsigned>
void add_between_groups(Unsigned* sum, Unsigned term) {
  __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
}

}  // namespace infall

namespace infall::tuning::mesh {

/// One register of targets; emulated warps split as real ones do.
constexpr int targets(int lanes) { return lanes <= 16 ? lanes : 8; }
inline constexpr int pair_registers = 0;
inline constexpr int transfer_registers = 0;

inline constexpr int patch_pencils = 4;
inline constexpr int patch_length = 63;
constexpr int patch_points(int /*real_bytes*/) { return 16384; }
constexpr int stencil_row(int /*order*/) { return 8; }

inline constexpr double sort_cost = 40;
inline constexpr double pencil_cost = 2;
inline constexpr double stencil_cost = 0.9;
inline constexpr double point_cost = 41;
inline constexpr double exchange_cost = 80;
inline constexpr double tree_cost = 1600;

}  // namespace infall::tuning::mesh
