#pragma once

#include "gravity/cells/cells.hpp"
#include "gravity/expansion/orders.hpp"

namespace infall {

/// The upward pass: computes every node's moments and multipole record into the two buffers, and
/// points `cells` at them.
template <class Real>
void compute_moments(Exec const& exec, Cells<Real>& cells, std::vector<Span> const& levels,
                     ExpansionKind kind, Buffer<Quad<Real>>& moments, Buffer<Quad<Real>>& records);

}  // namespace infall
