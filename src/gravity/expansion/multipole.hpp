#pragma once

// A cell's multipole record, from which the near field computes its field at single particles.

#include <type_traits>

#include "gravity/expansion/harmonic_multipole.hpp"
#include "gravity/expansion/softened_multipole.hpp"

namespace infall::multipole {

/// Each kind says how long a record is, writes one, and adds its field.
template <bool IsSoftened>
using Kind = std::conditional_t<IsSoftened, Softened, Harmonic>;

/// The degree of the records that go with expansions of an order.
constexpr int degree_for(int order) { return order - 1 < 4 ? order - 1 : 4; }

}  // namespace infall::multipole
