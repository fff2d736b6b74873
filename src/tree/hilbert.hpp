#pragma once

#include <cstdint>

#include "core/vector.hpp"

namespace infall {

/// Moves bit k of a number below 2^21 to bit 3 k.
INFALL_FUNCTION std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x001f00000000ffffULL;
  bits = (bits | bits << 16) & 0x001f0000ff0000ffULL;
  bits = (bits | bits << 8) & 0x100f00f00f00f00fULL;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3ULL;
  return (bits | bits << 2) & 0x1249249249249249ULL;
}

/// The place along a Hilbert curve of a cell in a grid of 2^Levels cells a side, by the reflections
/// and exchanges of Skilling (2004, AIP Conf. Proc. 707, 381). Cells that share any number of
/// leading bits fill a box, and consecutive cells share a face.
template <int Levels>
INFALL_FUNCTION std::uint64_t hilbert_key(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  static_assert(Levels <= 21);
  for (int level = Levels - 1; level > 0; --level) {
    std::uint32_t const below = (1U << level) - 1;
    // Without branches: they would go either way at random.
    auto const reflect_or_exchange = [&](std::uint32_t& axis) {
      std::uint32_t const reflect = (0U - ((axis >> level) & 1U)) & below;
      std::uint32_t const exchange = (x ^ axis) & below & ~reflect;
      x ^= reflect | exchange;
      axis ^= exchange;
    };
    reflect_or_exchange(x);
    reflect_or_exchange(y);
    reflect_or_exchange(z);
  }
  // The interleaved bits are the key's Gray code.
  std::uint64_t key = spread_bits(x) << 2 | spread_bits(y) << 1 | spread_bits(z);
  for (int shift = 1; shift < 64; shift *= 2) key ^= key >> shift;
  return key;
}

/// The key of a point in the cube that starts at the box's low corner and holds the box.
template <int Levels>
struct HilbertGrid {
  Triple<double> corner;
  double cells_per_length;

  INFALL_FUNCTION explicit HilbertGrid(Box<double> const& box)
      : corner(box.low), cells_per_length(min((1 << Levels) / box.longest_side(), 1e300)) {}

  [[nodiscard]] INFALL_FUNCTION std::uint64_t key(Triple<double> const& point) const {
    Triple<double> const place = (point - corner) * cells_per_length;
    auto const cell = [](double along) {
      return static_cast<std::uint32_t>(min(static_cast<int>(along), (1 << Levels) - 1));
    };
    return hilbert_key<Levels>(cell(place.x), cell(place.y), cell(place.z));
  }
};

}  // namespace infall
