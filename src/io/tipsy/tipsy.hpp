#pragma once

#include <filesystem>
#include <string_view>

#include "io/write.hpp"

namespace infall::io {

/// `head` is the start of a file.
bool is_tipsy(std::string_view head);

/// Gas, dark and star particles become types 0, 1 and 4. Ids come from `path`.iord if it exists.
Snapshot read_tipsy(std::filesystem::path const& path, ReadOptions const& options,
                    Communicator const& ranks);

bool tipsy_holds(ExtraField const& field);

/// In standard byte order. Types but 0 and 4 become dark. Adds an .iord to `files` if the ids are
/// not the rows in the file, or if there is an earlier one.
WriteShare prepare_tipsy(SharedFiles& files, Snapshot const& snapshot,
                         Destination const& destination, Communicator const& ranks);

}  // namespace infall::io
