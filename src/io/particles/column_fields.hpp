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

/// The reverse, for the fields of one number that have this name, if there are any and the
/// particles have no such column. Types without the field get zeros.
void take_column(Particles& particles, std::vector<ExtraField>& fields, std::string const& name);

}  // namespace infall::io
