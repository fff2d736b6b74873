#pragma once

#include <memory>

#include "io/file/input_file.hpp"
#include "io/file/shared_file.hpp"
#include "io/table/table.hpp"

namespace infall::io {

/// A rank gets the rows that start in its share of the bytes. `file` must outlive the table.
std::unique_ptr<Table> open_text_table(InputFile& file, Communicator const& ranks);

/// Has the shortest digits that read back exactly. With spaces, the header is a comment.
WriteShare prepare_text_table(SharedFile& file, RowSource const& source, char separator,
                              Communicator const& ranks, std::string const& footer = {});

}  // namespace infall::io
