#pragma once

#include "core/vector.hpp"

namespace infall {

/// Quads in device memory, stored as floats or as doubles: exactly one pointer is set.
struct QuadArray {
  Quad<float> const* narrow = nullptr;
  Quad<double> const* wide = nullptr;

  QuadArray() = default;
  explicit QuadArray(Quad<float> const* quads) : narrow(quads) {}
  explicit QuadArray(Quad<double> const* quads) : wide(quads) {}

  INFALL_FUNCTION Quad<double> operator[](int i) const {
    if (narrow == nullptr) return wide[i];
    Quad<float> const quad = narrow[i];
    return as<double>(quad);
  }

  /// Starts both loads before it waits for either.
  INFALL_FUNCTION void load_pair(int const (&places)[2], Quad<double> (&quads)[2]) const {
    if (narrow == nullptr) {
      for (int k = 0; k < 2; ++k) quads[k] = wide[places[k]];
    } else {
      Quad<float> const stored[] = {narrow[places[0]], narrow[places[1]]};
      for (int k = 0; k < 2; ++k) quads[k] = as<double>(stored[k]);
    }
  }
};

/// Particles on the device, in the user's order and units.
struct Bodies {
  int count = 0;
  QuadArray position_mass{};
  double const* softenings = nullptr;  ///< Null when all are equal.
  // These three are over all ranks.
  double least_softening = 0;
  double most_softening = 0;
  double total_mass = 0;

  [[nodiscard]] bool softenings_differ() const { return least_softening < most_softening; }
  [[nodiscard]] INFALL_FUNCTION Triple<double> position(int i) const {
    return xyz(position_mass[i]);
  }
  [[nodiscard]] INFALL_FUNCTION double softening(int i) const {
    // Without `abs`, clang would choose between two addresses, and so keep this struct in memory.
    return softenings != nullptr ? abs(softenings[i]) : most_softening;
  }
};

}  // namespace infall
