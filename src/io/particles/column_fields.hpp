#pragma once

#include <infall/particles.hpp>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "io/particles/extra_field.hpp"

namespace infall::io {

/// Collective. The particles' named columns as a snapshot holds them: a field for each type. They
/// replace any of `fields` that have their names.
void add_columns(Particles const& particles, std::vector<ExtraField>& fields,
                 Communicator const& ranks);

}  // namespace infall::io
