#pragma once

#include <memory>
#include <string_view>

#include "io/file/input_file.hpp"
#include "io/file/shared_file.hpp"
#include "io/table/table.hpp"

namespace infall::io {

/// `head` is the start of a file.
bool is_npy(std::string_view head);

/// Opens a two-dimensional NumPy array. `file` must outlive the table.
std::unique_ptr<Table> open_npy(InputFile& file, Communicator const& ranks);

/// A float64 array in C order.
WriteShare prepare_npy(SharedFile& file, RowSource const& source, Communicator const& ranks);

}  // namespace infall::io
