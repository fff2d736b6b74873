#pragma once

#include <future>
#include <infall/run.hpp>
#include <optional>

#include "io/particles/carried_fields.hpp"
#include "run/cost.hpp"
#include "run/interruptions.hpp"
#include "run/log.hpp"
#include "run/run_folder.hpp"
#include "run/snapshot_writer.hpp"

namespace infall::runner {

/// What every part of a run refers to. All of it outlives them.
struct RunContext {
  setup::RunSettings& settings;
  RunFolder& folder;
  Interruptions& interruptions;
  Log& log;
  CostMeter& meter;
  Communicator const& ranks;
};

/// A run as this job takes it up.
struct RunState {
  Simulation simulation;
  io::CarriedFields carried;
  double start_time;  ///< Of the whole run.
  /// The step that the folder's checkpoint holds. Unset: it holds no particles yet.
  std::optional<std::uint64_t> saved_step{};
  io::RunRecord record{};  ///< Counts the snapshots that the folder has.
};

/// Takes a simulation to its end, with its snapshots and checkpoints. Collective.
class RunLoop {
 public:
  RunLoop(RunContext const& context, RunState& state, std::vector<RunObserver*> observers);

  /// Returns what stopped it, and there is then a checkpoint to go on from. Empty at the end.
  std::string run();

 private:
  std::string advance();
  void step_towards(double target, bool has_last_checkpoint);
  void note_step(bool is_snapshot_time);
  void start_output();
  void start_snapshot();
  void finish_snapshot();
  void finish_writing();
  void secure_output();
  [[nodiscard]] bool may_overlap_output() const;
  void checkpoint();
  void start_last_checkpoint();
  void finish_last_checkpoint();
  void log_checkpoint(double time);

  RunContext context_;
  RunState* state_;
  std::vector<RunObserver*> observers_;
  SnapshotWriter writer_;
  std::future<double> last_checkpoint_;  ///< Gives the time that it holds.
};

}  // namespace infall::runner
