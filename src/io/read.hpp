#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "io/expansion.hpp"
#include "io/fields/path_table.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

/// Reads this rank's share of a snapshot, recognising its format by content. The shares are those
/// of `share_of`, but for text, which is divided by bytes. On several ranks, particles always have
/// ids. `columns` names the columns of a table or array, separated by commas. Throws the same
/// InputError on all ranks, naming the file.
Snapshot read_snapshot(std::filesystem::path const& path, std::string_view columns = {},
                       Communicator const& ranks = {}, ReadOptions const& options = {});

/// Reads this rank's share of the rows of x y z in a table or array.
std::vector<Vector3> read_points(std::filesystem::path const& path, Communicator const& ranks = {});

/// Reads the whole of a table or array of t x y z, which may have vx vy vz too.
PathTable read_path(std::filesystem::path const& path);

}  // namespace infall::io
