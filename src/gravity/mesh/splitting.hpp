#pragma once

#include <vector>

#include "gravity/mesh/window.hpp"

namespace infall {

/// The smooth part of 1 / r, which the mesh supplies. Lengths are in units of the cut-off.
///
/// It is 1 / r beyond the cut-off, so the pairs end there exactly. Within, it is a polynomial in
/// v = 1 - r^2 that joins on with a continuous force. Its other coefficients are those that give
/// the least rms error among particles at random, on the mesh at hand.
class Splitting {
 public:
  /// The cut-off is `ratio` spacings of the mesh.
  Splitting(Window const& window, double ratio);

  /// Of v^0, v^1, and so on.
  [[nodiscard]] std::vector<double> const& coefficients() const { return coefficients_; }
  /// Its transform, over that of 1 / r.
  [[nodiscard]] double shape(double k) const;
  /// The integral over space of what it leaves of 1 / r.
  [[nodiscard]] double remainder() const;

 private:
  std::vector<double> coefficients_;
};

/// Sums of a window's squared transform W^2 over a wave k of one axis and its aliases.
struct AliasSums {
  double k;
  double own;    ///< W^2 of the wave alone.
  double power;  ///< Of W^2.
  double slope;  ///< Of k^2 W^2, over `power`.

  static AliasSums of(Window const& window, double k, double spacing);
};

}  // namespace infall
