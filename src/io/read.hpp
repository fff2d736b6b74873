#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "io/snapshot.hpp"

namespace infall::io {

/// Reads a whole snapshot, recognising its format by content. `columns` names the columns of a
/// table or array, separated by commas. Throws InputError, naming the file.
Snapshot read_snapshot(std::filesystem::path const& path, std::string_view columns = {});

/// Reads rows of x y z from a table or array.
std::vector<Vector3> read_points(std::filesystem::path const& path);

}  // namespace infall::io
