#pragma once

#include <filesystem>
#include <infall/snapshot.hpp>

#include "io/results.hpp"
#include "setup/analysis_settings.hpp"

// What the analysis commands share.
namespace infall::cli {

/// Refuses to go on under several ranks.
void require_one_rank(std::string_view command);

/// Collective. Plans a .npy, .csv, .txt or .hdf5 file. Refuses another extension unless there is a
/// `format`, a file that cannot be written, and the input itself.
io::Destination planned_table(std::filesystem::path const& path, std::string const& input,
                              std::optional<io::OutputFormat> format = {});

/// The snapshots that a command analyses: its input, or those of the run whose folder that is.
struct Inputs {
  explicit Inputs(setup::FileSettings const& settings);

  /// Collective.
  [[nodiscard]] Snapshot read(setup::FileSettings const& files, std::size_t index) const;
  /// For a run, `path` with a snapshot's number before its extension.
  [[nodiscard]] std::filesystem::path numbered(std::filesystem::path const& path,
                                               std::size_t index) const;
  /// Collective. Plans a table for each snapshot, and makes the output that of the settings or else
  /// the default. For a run that is a folder, and the tables are named by their `subject`.
  std::vector<io::Destination> plan(setup::FileSettings& settings, std::string const& subject,
                                    io::OutputFormat format_for_runs) const;

  bool is_run = false;
  std::vector<std::filesystem::path> snapshots;
};

/// Whether the name ends as that of a table does.
bool names_table(std::filesystem::path const& path);

/// Collective, for results that all ranks have.
void write_once(io::Destination const& destination, io::Results const& results);

}  // namespace infall::cli
