#pragma once

// What the mesh's kernels need of a GPU. openmp/mesh_tuning.hpp has the same for a CPU.

#include <intrinsics.hpp>

#define INFALL_UNROLL _Pragma("unroll")
/// For a short loop along a row of the mesh, which a CPU does in one SIMD register.
#define INFALL_ALONG_ROW _Pragma("unroll")

namespace infall {

/// Adds to a sum in scratch that the other lanes of the group add to as well.
template <class Unsigned>
INFALL_FUNCTION void add_within_group(Unsigned* sum, Unsigned term) {
  INFALL_ON_DEVICE(atomicAdd(sum, term), *sum += term);
}

/// Adds to a sum that other groups add to as well.
template <class Unsigned>
INFALL_FUNCTION void add_between_groups(Unsigned* sum, Unsigned term) {
  add_within_group(sum, term);
}

}  // namespace infall
