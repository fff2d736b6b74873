#pragma once

#include "models/sphere.hpp"

namespace infall::models {

/// A bulge or a halo.
struct Spheroid {
  enum class Kind : std::uint8_t { hernquist, nfw };

  Kind kind = Kind::hernquist;
  double mass = 0;  ///< For NFW, that within the cut-off.
  double scale = 0;
  /// Hernquist's profile fades as exp(-r^2 / cutoff^2). NFW's is exact up to there, and then falls
  /// off exponentially, with a continuous slope (Kazantzidis et al. 2004, ApJ 601, 37).
  double cutoff = 0;

  [[nodiscard]] MassProfile profile() const;
};

/// The mass as it pulls: spread by the spline kernel of this Plummer-equivalent length.
MassProfile softened(MassProfile const& profile, double softening);

}  // namespace infall::models
