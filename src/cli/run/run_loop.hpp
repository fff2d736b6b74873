#pragma once

#include <infall/simulation.hpp>
#include <optional>

#include "cli/analysis/painter.hpp"
#include "cli/run/interruptions.hpp"
#include "cli/run/progress.hpp"
#include "cli/run/run_folder.hpp"
#include "cli/run/snapshot_writer.hpp"
#include "cli/run/step_table.hpp"
#include "io/particles/carried_fields.hpp"

namespace infall::cli {

/// Takes a simulation to its end, with all its output. Collective.
class RunLoop {
 public:
  /// `record` counts the snapshots that the folder has. If the simulation `is_restored`, the folder
  /// has its checkpoint and its rows too.
  RunLoop(Simulation& simulation, Settings const& settings, RunFolder const& folder,
          io::RunRecord record, io::CarriedFields carried, double start_time, bool is_restored);

  /// Returns whether the end was reached. If not, there is a checkpoint to go on from.
  bool run(Interruptions& interruptions);

 private:
  bool advance(Interruptions& interruptions);
  void note_step(bool is_snapshot_time);
  void append_rows(bool with_diagnostics);
  void start_snapshot();
  void finish_snapshot();
  void checkpoint(Interruptions& interruptions);

  Simulation* simulation_;
  Settings const* settings_;
  RunFolder const* folder_;
  io::RunRecord record_;
  io::CarriedFields carried_;
  double start_time_;
  std::uint64_t row_stride_;
  std::optional<std::uint64_t> saved_step_;
  bool has_warned_of_accuracy_ = false;

  Progress progress_;
  SnapshotWriter writer_;
  RunPictures pictures_;
  // On rank 0.
  std::optional<StepTable> diagnostics_;
  std::optional<StepTable> escapers_;
};

}  // namespace infall::cli
