#pragma once

#include <cstddef>
#include <functional>
#include <infall/snapshot.hpp>
#include <string_view>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall::io {

/// Null unless there is such a field, of one column.
ExtraField const* find_scalar_field(std::vector<ExtraField> const& fields, std::size_t type,
                                    std::string_view name);

/// Collective. For the fields that a format must have, in which zeros stand for no values.
void drop_zero_fields(std::vector<ExtraField>& fields,
                      std::function<bool(ExtraField const&)> const& is_obligatory,
                      Communicator const& ranks);

}  // namespace infall::io
