#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace infall::io {

/// What an input calls its systems, such as Kepler-11, by their ids. Every rank has them all. Empty
/// if the input only numbers them.
using SystemNames = std::map<std::uint64_t, std::string>;

/// Takes a table's cell for each system, and the id that was read from it. Makes the ids differ if
/// the cells are names.
SystemNames names_from_cells(std::span<std::string const> cells, std::span<std::uint64_t> ids);

/// The system's name, or else its id.
std::string system_label(SystemNames const& names, std::uint64_t id);
/// The same as a cell of a CSV file, in quotes if it needs them.
std::string system_cell(SystemNames const& names, std::uint64_t id);

/// A line `# name ID NAME` for each.
std::string name_lines(SystemNames const& names);
/// Does nothing unless the line is one of those.
void add_name_line(SystemNames& names, std::string_view line);

}  // namespace infall::io
