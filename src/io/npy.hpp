#pragma once

#include <memory>
#include <string_view>

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "io/table.hpp"

namespace infall::io {

/// `head` is the start of a file.
bool is_npy(std::string_view head);

/// Opens a two-dimensional NumPy array. `file` must outlive the table.
std::unique_ptr<Table> open_npy(InputFile& file);

/// Writes a float64 array in C order.
void write_npy(OutputFile& file, RowSource const& source);

}  // namespace infall::io
