#pragma once

#include <span>

#include "distributed/decomposition/decomposition.hpp"
#include "gravity/gravity.hpp"

namespace infall {

/// All that a Domain knows besides its particles. It is the same on all ranks.
struct Calibration {
  GravityTuning gravity;
  std::uint64_t input_rows = 0;
  double total_mass = 0;
  Triple<double> box_corner{};
  Box<double> tree_frame{};  ///< That of the ranges, before they were last moved.
  KeyRanges ranges;
};

/// The words that a checkpoint stores. The first is their version.
std::vector<std::uint64_t> encode(Calibration calibration);
/// Throws InputError for words that `encode` cannot have made.
Calibration decode(std::span<std::uint64_t const> words);

}  // namespace infall
