#pragma once

#include <algorithm>

#include "gravity/walk/walk.hpp"

namespace infall {

template <class Real>
Criterion<Real> by_error(double tolerance, double opening) {
  return {static_cast<Real>(tolerance), static_cast<Real>(3e-4 * tolerance),
          static_cast<Real>(opening), 1};
}

/// `mismatch` bounds the error from approximating the softening.
template <class Real>
Criterion<Real> by_angle(double opening, double mismatch) {
  // At exactly 1, rounding could let a cell pass for its own outermost particle.
  return {0, static_cast<Real>(mismatch), static_cast<Real>(std::min(opening, 0.99)), 0};
}

}  // namespace infall
