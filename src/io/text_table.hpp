#pragma once

#include <memory>

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "io/table.hpp"

namespace infall::io {

/// `file` must outlive the table.
std::unique_ptr<Table> open_text_table(InputFile& file);

/// Writes the shortest digits that read back exactly. With spaces, the header is a comment.
void write_text_table(OutputFile& file, RowSource const& source, char separator);

}  // namespace infall::io
