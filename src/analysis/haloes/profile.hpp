#pragma once

#include "analysis/haloes/unbinding.hpp"

namespace infall::analysis {

/// Gives each of the haloes' groups its bound part.
void describe_bound_parts(Exec const& exec, Haloes const& haloes, BoundMembers const& bound,
                          Binding const& binding, bool are_point_masses);

}  // namespace infall::analysis
