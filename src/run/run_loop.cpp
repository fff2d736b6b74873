#include "run/run_loop.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/breakdown.hpp"
#include "io/particles/column_fields.hpp"
#include "run/in_background.hpp"
#include "run/schedule.hpp"
#include "setup/simulation.hpp"

namespace infall::runner {
namespace {

/// A snapshot and a checkpoint that are made at once need the host memory of both. A lone rank
/// with this many particles needs 2.4 GB more, where a larger job may have been sized to its nodes.
constexpr std::uint64_t most_particles_to_overlap = std::uint64_t{1} << 25;

}  // namespace

RunLoop::RunLoop(RunContext const& context, RunState& state, std::vector<RunObserver*> observers)
    : context_(context), state_(&state), observers_(std::move(observers)), writer_(context.ranks) {}

std::string RunLoop::run() {
  auto const timing = context_.meter.time(&RunCost::steps);
  try {
    std::string stop_cause = advance();
    finish_writing();
    return stop_cause;
  } catch (Breakdown const&) {
    finish_writing();
    throw;
  } catch (std::exception const&) {
    // Other ranks may know nothing of this failure, and would never join in.
    if (context_.ranks.size() == 1) finish_writing();
    throw;
  }
}

std::string RunLoop::advance() {
  Simulation& simulation = state_->simulation;
  double const end = *context_.settings.t_end;
  double const onwards = end > state_->start_time ? HUGE_VAL : -HUGE_VAL;
  std::vector<double> const targets = snapshot_times(state_->start_time, context_.settings);
  context_.interruptions.start(simulation.diagnostics().count * io::checkpoint_bytes_per_particle);
  if (!state_->saved_step) {
    note_step(true);
  } else if (simulation.time() == end || std::ranges::count(targets, simulation.time()) > 0) {
    start_output();
  }

  bool is_cut_short = false;
  for (double const target : targets) {
    while (onwards > 0 ? simulation.time() < target : simulation.time() > target) {
      // A longer run would not take a last step that is cut short, so it must go on from before.
      is_cut_short = simulation.next_time(target) == end && simulation.next_time(onwards) != end;
      if (is_cut_short) start_last_checkpoint();
      step_towards(target, is_cut_short);
      note_step(simulation.time() == target);
      if (simulation.time() == end) break;

      auto const [wants_checkpoint, stop_cause] = context_.interruptions.after_step();
      if (wants_checkpoint) checkpoint();
      if (stop_cause.empty()) continue;
      context_.log.line("stopped at t = {} by {}; give --resume to go on", simulation.time(),
                        stop_cause);
      return stop_cause;
    }
  }
  if (!is_cut_short) checkpoint();
  return {};
}

/// A step that loses too much energy gets its row of diagnostics and a checkpoint, but no snapshot.
void RunLoop::step_towards(double target, bool has_last_checkpoint) {
  try {
    state_->simulation.step_towards(target);
  } catch (EnergyDrift const&) {
    for (RunObserver* observer : observers_) observer->after_step(state_->simulation, true);
    if (!has_last_checkpoint) checkpoint();
    throw;
  } catch (Stall const&) {
    checkpoint();
    throw;
  }
}

void RunLoop::note_step(bool is_snapshot_time) {
  Simulation const& simulation = state_->simulation;
  for (RunObserver* observer : observers_) observer->after_step(simulation, is_snapshot_time);
  if (writer_.is_written()) finish_snapshot();
  if (is_snapshot_time) start_output();
}

/// Does nothing where an earlier job has written this far.
void RunLoop::start_output() {
  io::RunRecord& record = state_->record;
  double const time = state_->simulation.time();
  double const last = record.last_snapshot_time;
  bool const is_forwards = *context_.settings.t_end > state_->start_time;
  if (record.snapshots > 0 && (is_forwards ? time <= last : time >= last)) return;

  finish_snapshot();
  // Before the snapshot, by which a later job tells that this time has been dealt with.
  for (RunObserver* observer : observers_)
    observer->at_output(state_->simulation, record.snapshots);
  if (context_.settings.writes_snapshots()) start_snapshot();
  ++record.snapshots;
  record.last_snapshot_time = time;
}

void RunLoop::start_snapshot() {
  io::RunRecord const& record = state_->record;
  auto const timing = context_.meter.time(&RunCost::snapshots);
  Snapshot snapshot = setup::snapshot_of(state_->simulation, context_.settings);
  state_->carried.attach(snapshot, context_.ranks);
  io::add_columns(snapshot.particles, snapshot.fields, context_.ranks);
  if (context_.settings.snapshot_forces) snapshot.forces = state_->simulation.forces();
  finish_last_checkpoint();
  writer_.start(
      {context_.folder.snapshot(record.snapshots), io::OutputFormat::hdf5, record.settings},
      std::move(snapshot));
}

void RunLoop::finish_snapshot() {
  if (!writer_.is_pending()) return;
  auto const timing = context_.meter.time(&RunCost::snapshots);
  auto const [path, snapshot] = writer_.finish();
  for (RunObserver* observer : observers_) observer->after_snapshot(snapshot, path);
}

void RunLoop::finish_writing() {
  finish_last_checkpoint();
  finish_snapshot();
}

/// All output that a checkpoint counts must be on the disk before that has its name.
void RunLoop::secure_output() {
  finish_snapshot();
  for (RunObserver* observer : observers_) observer->before_checkpoint();
}

bool RunLoop::may_overlap_output() const {
  return context_.ranks.size() == 1 &&
         state_->simulation.diagnostics().count <= most_particles_to_overlap;
}

/// If it may, it is made and written while a pending snapshot is on its way to the disk.
void RunLoop::checkpoint() {
  finish_last_checkpoint();
  Simulation const& simulation = state_->simulation;
  if (state_->saved_step == simulation.steps()) return;
  auto const timing = context_.meter.time(&RunCost::checkpoints);
  double const started = context_.interruptions.elapsed();
  if (!may_overlap_output()) finish_snapshot();
  io::Checkpoint const contents{state_->record, simulation.save()};
  writer_.wait_for_room();
  context_.folder.write(contents, [this] { secure_output(); });
  state_->saved_step = simulation.steps();
  context_.interruptions.checkpoint_written(context_.interruptions.elapsed() - started);
  log_checkpoint(simulation.time());
}

/// If it may, it is written during the last step.
void RunLoop::start_last_checkpoint() {
  if (!may_overlap_output()) return checkpoint();
  Simulation const& simulation = state_->simulation;
  if (state_->saved_step == simulation.steps()) return;
  auto const timing = context_.meter.time(&RunCost::checkpoints);
  secure_output();
  last_checkpoint_ = in_background(
      context_.ranks,
      [&folder = context_.folder, contents = io::Checkpoint{state_->record, simulation.save()}] {
        folder.write(contents);
        return contents.simulation->history.time;
      });
  state_->saved_step = simulation.steps();
}

void RunLoop::finish_last_checkpoint() {
  if (!last_checkpoint_.valid()) return;
  auto const timing = context_.meter.time(&RunCost::checkpoints);
  log_checkpoint(last_checkpoint_.get());
}

void RunLoop::log_checkpoint(double time) {
  context_.log.line("wrote {} at t = {}", context_.folder.checkpoint().string(), time);
}

}  // namespace infall::runner
