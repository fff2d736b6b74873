#pragma once

#include <lanes.hpp>

#include "gravity/mesh/splitting.hpp"
#include "gravity/softening.hpp"

namespace infall {

/// A pull at an offset d, whose tide is `stretch` d d / cutoff^2 - `force` I. Where no tides are
/// wanted, the compiler drops the stretch.
template <class V>
struct StretchingPull : Pull<V> {
  V stretch;
};

/// A Splitting, as a force between two particles.
template <class Real, int Degree>
struct SmoothPull {
  Real inverse_cutoff2;
  Real thrice_cutoff2;
  Real most_v;
  Real potential[Degree + 1] = {};
  Real force[Degree] = {};

  /// The squared distances that it is given will have `added2` added.
  SmoothPull(Splitting const& splitting, double cutoff, double added2 = 0)
      : inverse_cutoff2(static_cast<Real>(1 / (cutoff * cutoff))),
        thrice_cutoff2(static_cast<Real>(3 * cutoff * cutoff)),
        most_v(static_cast<Real>(1 + added2 / (cutoff * cutoff))) {
    for (int j = 0; double const coefficient : splitting.coefficients()) {
      potential[j] = static_cast<Real>(coefficient / cutoff);
      if (j > 0) force[j - 1] = static_cast<Real>(2 * j * coefficient / std::pow(cutoff, 3));
      ++j;
    }
  }

  /// What it leaves of the `whole` pull of a unit mass, times `mass`.
  template <class V>
  INFALL_FUNCTION StretchingPull<V> remainder(StretchingPull<V> const& whole, V const& mass,
                                              V const& r2) const {
    V const v = max(most_v - r2 * inverse_cutoff2, V(0));
    V smooth_potential = potential[Degree];
    V smooth_force = force[Degree - 1];
    V force_slope = smooth_force;  // By v.
    INFALL_UNROLL
    for (int j = Degree - 1; j >= 0; --j) {
      smooth_potential = smooth_potential * v + potential[j];
      if (j > 0) smooth_force = smooth_force * v + force[j - 1];
      if (j > 1) force_slope = force_slope * v + smooth_force;
    }
    V const within = select(v > V(0), mass, V(0));
    return {{within * (whole.potential - smooth_potential), within * (whole.force - smooth_force)},
            within * (whole.stretch - Real(2) * force_slope)};
  }

  /// The whole pull of a unit mass by Plummer's kernel, from r^2 + eps^2...
  template <class V>
  INFALL_FUNCTION StretchingPull<V> plummer(V const& softened_r2) const {
    Pull<V> const pull = plummer_pull(V(1), softened_r2);
    return {pull, pull.force * (pull.potential * pull.potential * thrice_cutoff2)};
  }
  /// ...or by the spline.
  template <class V>
  INFALL_FUNCTION StretchingPull<V> spline(SplineDistance<V> const& distance) const {
    Pull<V> const pull = spline_pull(V(1), distance);
    return {pull, spline_stretch(V(1), distance, pull) *
                      (distance.inverse_r * distance.inverse_r * thrice_cutoff2)};
  }

  /// What the mesh takes off the diagonal of a particle's tide for a unit of its own mass.
  [[nodiscard]] INFALL_FUNCTION Real own_squeeze() const {
    Real sum = 0;
    for (Real const coefficient : force) sum += coefficient;
    return sum;
  }
};

}  // namespace infall
