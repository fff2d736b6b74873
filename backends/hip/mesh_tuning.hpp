#pragma once

// For Ewald's sum on a mesh. Taken over from CUDA; not measured on an AMD GPU.

#include <warp_mesh.hpp>

namespace infall::tuning::mesh {

/// The pair sum takes this many targets at a time.
constexpr int targets(int /*lanes*/) { return 8; }
inline constexpr int pair_registers = 64;
inline constexpr int transfer_registers = 128;

/// A patch of the mesh in scratch spans this many pencils each way, and has at most this many
/// points in a row and in all.
inline constexpr int patch_pencils = 1;
inline constexpr int patch_length = 31;
constexpr int patch_points(int real_bytes) { return real_bytes == 4 ? 3072 : 2560; }
/// The weights along a row are padded to this many.
constexpr int stencil_row(int order) { return order; }

// Costs for each particle, in units of one pair that the pair sum looks at.
inline constexpr double sort_cost = 66;
inline constexpr double pencil_cost = 4;     ///< Of each pencil within the cut-off.
inline constexpr double stencil_cost = 1.3;  ///< Of each point that it is spread to.
inline constexpr double point_cost = 47;     ///< Of each point of the mesh.
/// Of sending it and its points between ranks. This one is an estimate, for PCIe.
inline constexpr double exchange_cost = 3000;
/// The tree's, in a clustered box at an accuracy of 1e-3.
inline constexpr double tree_cost = 1800;

}  // namespace infall::tuning::mesh
