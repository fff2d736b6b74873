#pragma once

namespace infall {

/// A Friedmann background, as it is at a = 1. Curvature makes up the rest of the density.
struct Cosmology {
  double omega_matter = 1;
  double omega_lambda = 0;  ///< Of the dark energy.
  double omega_radiation = 0;
  double hubble_constant = 0;  ///< In the inverse of the particles' unit of time.
  /// The dark energy's pressure over its density is w0 + wa (1 - a).
  double w0 = -1;
  double wa = 0;

  /// Whether the dark energy is anything but a cosmological constant.
  [[nodiscard]] bool dark_energy_evolves() const {
    return omega_lambda != 0 && (w0 != -1 || wa != 0);
  }
};

}  // namespace infall
