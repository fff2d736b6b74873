#pragma once

#include <cstdint>
#include <vector>

#include "analysis/matter.hpp"

namespace infall::analysis {

/// Each fold packs the box this many times along each axis into itself.
inline constexpr int fold_factor = 4;

struct SpectrumOptions {
  double box;  ///< The side of a periodic cube.
  int mesh;    ///< The points along a side: even, and at least 8.
  int folds;   ///< Each reaches `fold_factor` times further beyond the mesh's Nyquist frequency.
};

/// A shell of waves, as thick as their spacing.
struct SpectrumBin {
  double k;  ///< The mean over its modes.
  double power;
  std::uint64_t modes;  ///< k and -k count as two.
};

/// Collective. The power of the density contrast, with the shot noise left in, by rising k. There
/// must be some mass.
std::vector<SpectrumBin> measure_spectrum(Matter const& matter, SpectrumOptions const& options);

}  // namespace infall::analysis
