#pragma once

#include <infall/snapshot.hpp>
#include <string_view>

namespace infall::setup {

/// Collective. The G for which the system would be in virial equilibrium. 0 if it is at rest.
double virial_constant(Particles const& share, Communicator const& ranks);

/// Collective. For an isolated system whose G nobody stated: refuses it if its speeds plainly do
/// not go with G = 1, and names any units that they would go with.
void check_unit_gravity(Particles const& share, Communicator const& ranks,
                        std::string_view input_name);

}  // namespace infall::setup
