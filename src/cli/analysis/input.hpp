#pragma once

#include <filesystem>

#include "cli/settings.hpp"
#include "io/snapshot.hpp"
#include "io/table/table.hpp"

// What the analysis commands share.
namespace infall::cli {

/// Refuses to go on under several ranks.
void require_one_rank(std::string_view command);

/// Leaves in the snapshot the box that is in force: that of --box, else a cosmological file's own.
void settle_analysis_box(io::Snapshot& snapshot, Settings const& settings, bool with_note = true);

/// --neighbours, once it is known to be in range.
std::optional<int> neighbours_of(Settings const& settings);

/// A .npy, .csv or .txt file to be written.
class TableOutput {
 public:
  /// Refuses another extension, a file that cannot be written, and the input itself.
  TableOutput(std::string const& path, Settings settings);

  void write(io::RowSource const& rows) const;

 private:
  io::Destination destination_;
};

}  // namespace infall::cli
