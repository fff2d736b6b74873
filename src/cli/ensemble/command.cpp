#include <algorithm>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/ensemble/outputs.hpp"
#include "cli/files.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "io/checkpoint/input_mark.hpp"
#include "io/ensemble/event_log.hpp"
#include "io/ensemble/saved.hpp"
#include "io/file/output_file.hpp"
#include "io/refuse.hpp"
#include "run/interruptions.hpp"
#include "setup/ensemble/input.hpp"
#include "setup/ensemble/library_options.hpp"
#include "setup/values/in_force.hpp"

namespace infall::cli {
namespace {

/// Those that a resumed ensemble must share with its checkpoint.
io::Provenance lasting_settings(setup::EnsembleRunSettings settings) {
  setup::Options options = setup::options_of(settings);
  std::erase_if(options, [](auto const& option) { return option.role != setup::Role::lasting; });
  return setup::recorded_values(options);
}

/// The checkpoint to go on from, or else one without systems.
io::EnsembleCheckpoint find_ensemble_checkpoint(setup::EnsembleRunSettings const& settings,
                                                EnsembleFiles const& files) {
  Communicator const& ranks = Communicator::world();
  std::string const& path = files.checkpoint;
  io::EnsembleCheckpoint fresh{lasting_settings(settings)};
  if (!settings.input.empty() && !path.empty()) {
    fresh.input_mark = io::mark_of_files(io::Paths{settings.input}, ranks);
  }
  if (!files.is_resumed()) return fresh;
  io::EnsembleCheckpoint found = io::read_ensemble_checkpoint(path, ranks);
  files.check_entries(found.settings);
  if (found.log_bytes == 0) files.check_log_is_new();
  if (found.input_mark != fresh.input_mark &&
      found.input_mark != io::partial_mark_of_file(settings.input, ranks)) {
    io::refuse("{} did not start from this input; give its own, or start anew with --overwrite",
               path);
  }
  auto const require_in = [&](io::Provenance const& all, io::Provenance const& some) {
    for (auto const& entry : some) {
      if (std::ranges::count(all, entry) > 0) continue;
      io::refuse(
          "{} is not as it was for {}; give the same options, or start anew with --overwrite",
          entry.first, path);
    }
  };
  require_in(found.settings, fresh.settings);
  require_in(fresh.settings, found.settings);
  return found;
}

/// The time that the active systems have to go, summed. Refuses a run that could never end.
double checked_span(Systems const& systems, setup::EnsembleRunSettings const& settings) {
  constexpr double max_snapshots = 1e9;
  constexpr double max_steps = 1e14;
  double sum = 0;
  double longest = 0;
  for (std::size_t row = 0; row < systems.size(); ++row) {
    double const span = std::abs(*settings.t_end - systems.times[row]);
    if (systems.statuses[row] != SystemStatus::active || !std::isfinite(span)) continue;
    sum += span;
    longest = std::max(longest, span);
  }
  longest = std::ranges::max(Communicator::world().gather(longest));
  if (longest > max_snapshots * settings.snapshot_every.value_or(HUGE_VAL)) {
    io::refuse("--snapshot-every asks for over 1e9 snapshots of a system; give a longer time");
  }
  if (longest > max_steps * settings.dt.value_or(HUGE_VAL)) {
    io::refuse("--dt asks for over 1e14 steps of a system; give a longer step");
  }
  return Communicator::world().sum(sum);
}

bool has_radii(Systems const& systems) {
  return Communicator::world().any(
      std::ranges::any_of(systems.radii, [](double radius) { return radius > 0; }));
}

void log_ensemble_start(setup::EnsembleRunSettings const& settings, Systems const& systems) {
  constexpr std::size_t longest_value = 200;
  Communicator const& ranks = Communicator::world();
  log_hardware();
  log_line("{} systems of {} bodies", ranks.sum(systems.size()), systems.bodies);
  for (auto const& [key, value] : setup::settings_in_force(settings)) {
    log_line("  {} = {:.{}}{}", key, value, longest_value,
             value.size() > longest_value ? "..." : "");
  }
  if (has_radii(systems)) return;
  if (settings.transits || settings.occultations) {
    log_line("note: the star has no radius, so every conjunction is logged; see --radii");
  }
  if (settings.on_collision.value_or(Response::ignore) != Response::ignore &&
      !settings.collision_distance) {
    io::refuse("--on-collision needs bodies with radii; give --radii or --collision-distance");
  }
}

/// Takes an ensemble to its end, with its log and its checkpoints.
class EnsembleLoop {
 public:
  EnsembleLoop(Ensemble& systems, EnsembleFiles const& files, io::EnsembleCheckpoint record,
               double gravitational_constant, io::SystemNames const& names)
      : systems_(&systems), files_(&files), record_(std::move(record)) {
    if (files.log.empty()) return;
    log_.emplace(files.log, gravitational_constant, record_.log_bytes, Communicator::world(),
                 names);
  }

  /// Returns false if it was interrupted.
  bool run(double end, double span, runner::Interruptions& interruptions) {
    constexpr double seconds_between_lines = 10;
    double next_line = interruptions.elapsed() + seconds_between_lines;
    for (;;) {
      bool const is_done = systems_->step_towards(end);
      std::vector<Event> const events = systems_->take_events();
      record_.events += Communicator::world().sum(events.size());
      if (log_) log_->append(events);
      if (is_done) return true;
      if (double const now = interruptions.elapsed(); now > next_line) {
        EnsembleProgress const progress = systems_->progress();
        log_line("{:3.0f}%  {} systems running  {:.3g} steps  {} events",
                 100 * std::max(0.0, 1 - progress.time_left / span), progress.running,
                 static_cast<double>(progress.steps), record_.events);
        next_line = now + std::max(seconds_between_lines, now / 10);
      }
      auto const [wants_checkpoint, stop_cause] = interruptions.after_step();
      if (wants_checkpoint) {
        double const start = interruptions.elapsed();
        checkpoint();
        interruptions.checkpoint_written(interruptions.elapsed() - start);
      }
      if (stop_cause.empty()) continue;
      log_line("stopped by {}{}", stop_cause,
               files_->checkpoint.empty() ? "" : "; give the same command with --resume to go on");
      return false;
    }
  }

  void checkpoint() {
    if (files_->checkpoint.empty()) return;
    if (log_) record_.log_bytes = log_->sync();
    io::EnsembleCheckpoint whole = record_;
    std::ranges::copy(files_->entries(), std::back_inserter(whole.settings));
    Communicator::world().together([&] { whole.saved = systems_->save(); });
    io::write_ensemble_checkpoint(files_->checkpoint, whole, Communicator::world());
  }

  void finish_log(Report& report) {
    if (!log_) return;
    log_->finish();
    report.add("log", files_->log);
  }

  [[nodiscard]] std::uint64_t events() const { return record_.events; }

 private:
  Ensemble* systems_;
  EnsembleFiles const* files_;
  io::EnsembleCheckpoint record_;
  std::optional<io::EventWriter> log_;
};

}  // namespace

Report ensemble_command(setup::EnsembleRunSettings settings) {
  constexpr std::uint64_t checkpoint_bytes_per_body = 300;
  Communicator const& ranks = Communicator::world();
  catch_stop_signals();
  runner::Interruptions interruptions(settings, ranks);
  if (!settings.t_end) io::refuse("give --t-end, the time to run to");
  setup::settle_values(setup::options_of(settings), setup::units_in_force(settings.units, {}, {}));
  EnsembleFiles files(settings);
  setup::EnsembleInput input = setup::load_ensemble(settings, ranks);
  program_log().lines(input.notes);
  if (!settings.on_collision && has_radii(input.systems)) files.add_default_log(settings);
  double const span = checked_span(input.systems, settings);
  io::EnsembleCheckpoint record = find_ensemble_checkpoint(settings, files);
  log_ensemble_start(settings, input.systems);
  std::uint64_t const bodies = input.systems.bodies;

  bool const is_resumed = files.is_resumed();
  if (is_resumed) log_line("resuming from {}", files.checkpoint);
  EnsembleOptions const options = setup::ensemble_options_from(settings);
  Ensemble systems = is_resumed ? Ensemble(ranks, std::exchange(record.saved, {}), options)
                                : Ensemble(std::move(input.systems), options, ranks);
  auto const remove_checkpoint = [&] {
    on_first_rank([&] { io::remove_for_replacement(files.checkpoint); });
  };
  if (!is_resumed) remove_checkpoint();
  EnsembleProgress const before = systems.progress();
  interruptions.start(before.systems * bodies * checkpoint_bytes_per_body);
  EnsembleLoop loop(systems, files, std::move(record), options.gravitational_constant, input.names);
  bool const is_finished = loop.run(*settings.t_end, span, interruptions);

  EnsembleProgress const after = systems.progress();
  Report report;
  report.add("finished", is_finished);
  report.add("systems", after.systems);
  report.add("bodies", bodies);
  if (is_finished) report.add("time", *settings.t_end);
  report.add("steps", after.steps);
  report.add("seconds", after.kernel_seconds);
  if (after.steps > before.steps) {
    report.add("steps_per_second",
               static_cast<double>(after.steps - before.steps) / after.kernel_seconds);
  }
  report.add("events", loop.events());
  if (is_finished) {
    if (settings.resume) loop.checkpoint();
    write_ensemble_results(systems, input, settings, files, report);
    loop.finish_log(report);
    if (!settings.resume) remove_checkpoint();
  } else {
    report.set_status(status_unfinished);
  }
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
