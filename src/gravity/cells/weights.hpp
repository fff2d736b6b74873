#pragma once

#include <cstdint>

#include "gravity/cells/cells.hpp"

namespace infall {

/// Sets the acceleration that each node's errors count against, from an earlier `field` of the same
/// particles. `digests` is scratch for each particle, and `sums` for each node.
template <class Real>
void weigh_cells(Exec const& exec, Cells<Real> const& cells, std::vector<Span> const& levels,
                 Field const& field, ErrorScale const& error_scale, std::uint16_t* digests,
                 double* sums);

}  // namespace infall
