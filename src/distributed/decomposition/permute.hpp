#pragma once

// Changes of order within one rank. Each borrows 8 bytes a particle on the device.

#include <span>

#include "core/columns.hpp"
#include "core/label.hpp"

namespace infall {

/// Makes the k-th value of each column what its `rows[k]`-th was.
void permute(Exec const& exec, std::span<AnyColumn* const> columns, int const* rows, int count);

/// Copies each value to the host, to the place of its label's row. Each row below `count` must be
/// there.
void download_by_row(Exec const& exec, Label const* labels, int count, void const* values,
                     std::size_t item_bytes, void* host);

}  // namespace infall
