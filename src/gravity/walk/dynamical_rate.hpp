#pragma once

#include "gravity/walk/walk.hpp"

namespace infall {

/// A cell counts as one body when its radius over its distance is less than this.
inline constexpr double dynamical_rate_opening = 0.7;

/// The largest (m + M) g(r) between each wanted target and any particle or cell, in the user's
/// units and in input order: the inverse square of the target's shortest dynamical time. If the
/// targets are not the sources, raises the `rates` that are there.
template <class Real>
void find_dynamical_rates(Exec const& exec, Walk<Real> const& walk, double* rates);

}  // namespace infall
