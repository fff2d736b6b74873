#pragma once

#include <filesystem>
#include <infall/snapshot.hpp>

#include "io/table/table.hpp"
#include "setup/analysis_settings.hpp"

// What the analysis commands share.
namespace infall::cli {

/// Refuses to go on under several ranks.
void require_one_rank(std::string_view command);

/// Leaves in the snapshot the box that is in force: that of --box, else that of a file which is
/// cosmological or says that it is periodic.
void settle_analysis_box(Snapshot& snapshot, setup::AnalysisSettings const& settings,
                         bool with_note = true);

/// A .npy, .csv or .txt file to be written.
class TableOutput {
 public:
  /// Refuses another extension, a file that cannot be written, and the input itself.
  TableOutput(std::string const& path, setup::FileSettings const& settings);

  void write(io::RowSource const& rows) const;

 private:
  io::Destination destination_;
};

}  // namespace infall::cli
