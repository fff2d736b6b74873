#include "run/run.hpp"

#include <cmath>
#include <infall/runtime.hpp>

#include "core/arrays/validate.hpp"
#include "dynamics/background.hpp"
#include "dynamics/fields/kinds.hpp"
#include "io/checkpoint/input_mark.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "run/in_background.hpp"
#include "run/observers/analyses.hpp"
#include "run/observers/bound_mass.hpp"
#include "run/observers/diagnostics.hpp"
#include "run/observers/mergers.hpp"
#include "run/observers/pictures.hpp"
#include "run/observers/progress.hpp"
#include "run/resume.hpp"
#include "run/run_loop.hpp"
#include "run/schedule.hpp"
#include "run/start_log.hpp"
#include "setup/analysis/during_run.hpp"
#include "setup/cluster.hpp"
#include "setup/input.hpp"
#include "setup/models/start.hpp"
#include "setup/simulation.hpp"
#include "setup/values/in_force.hpp"

namespace infall::runner {
namespace {

/// Refuses an end that is never reached, or too many snapshots or steps, or an analysis that cannot
/// be made, before any time goes on forces.
void check_schedule(setup::RunSettings const& settings, SimulationOptions const& options) {
  if (options.cosmology) hubble_rate(*options.cosmology, *settings.t_end);
  require_paths_to_reach(options.external_fields, *settings.t_end);
  snapshot_times(options.start_time, settings);
  setup::check_analyses(settings, options.start_time);
  if (settings.dt) checked_steps(options.start_time, *settings.dt, settings);
}

/// Does for particles in memory what a reader does for those of a file.
void accept_given_start(Snapshot& start, setup::RunSettings const& settings,
                        Communicator const& ranks) {
  if (!settings.input.empty() || !settings.columns.empty() || settings.particle_mass) {
    io::refuse(
        "input, --columns and --mass are for a run that starts from a file, not from a snapshot");
  }
  if (settings.output.empty()) io::refuse("give --output, the folder for the run");
  Place const place = place_of(start.particles.size(), ranks);
  ranks.together([&] { validate(start.particles, place.first); });
  start.first_row = place.first;
  start.total = place.total;
}

void start_device(RunContext const& context) {
  auto const timing = context.meter.time(&RunCost::device_start);
  hardware();
}

struct Input {
  Snapshot snapshot;
  io::Paths files;
};

/// Starts the device meanwhile, which takes as long as reading millions of particles.
Input read_start(RunContext const& context) {
  auto const timing = context.meter.time(&RunCost::reading);
  setup::check_simulation(context.settings);
  setup::Notes notes;
  std::future<Input> reading = in_background(context.ranks, [&] {
    io::FilesRead const files;
    return Input{setup::read_particles(context.settings, context.ranks, notes),
                 io::FilesRead::so_far(context.ranks)};
  });
  try {
    start_device(context);
  } catch (Error const&) {  // NOLINT(bugprone-empty-catch)
    // Bad input is reported first. The next call for the device fails in the same way.
  }
  Input input = reading.get();
  context.log.lines(notes);
  context.settings.columns = input.snapshot.columns;
  return input;
}

Snapshot make_start(RunContext const& context) {
  setup::check_simulation(context.settings);
  setup::Notes notes;
  Snapshot start = setup::make_start(context.settings, context.ranks, notes);
  context.log.lines(notes);
  Place const place = place_of(start.particles.size(), context.ranks);
  start.first_row = place.first;
  start.total = place.total;
  return start;
}

std::optional<io::Checkpoint> find_checkpoint(RunContext const& context) {
  auto const timing = context.meter.time(&RunCost::reading);
  return context.folder.find_checkpoint(context.log);
}

RunState start_from(Snapshot snapshot, RunContext const& context, io::RunRecord const& record) {
  setup::RunSettings& settings = context.settings;
  Log& log = context.log;
  setup::Notes notes;
  context.ranks.together([&] {
    setup::settle_values(setup::options_of(settings), setup::units_in_force(settings, snapshot));
  });
  SimulationOptions const options =
      setup::plan_validated_simulation(settings, snapshot, context.ranks, notes, {},
                                       settings.input.empty() ? "the snapshot" : settings.input);
  log.lines(notes);
  setup::settle_structure(settings, snapshot.particles, context.ranks);
  check_schedule(settings, options);
  check_end_is_ahead(settings, record, snapshot.time, snapshot.time);
  if (*settings.t_end < snapshot.time) {
    log.line("note: the input is at time {}, so this run goes backwards", snapshot.time);
  }
  start_device(context);
  log_start(log, settings, setup::settings_in_force(settings), settings.output, snapshot,
            context.ranks);

  io::CarriedFields carried(snapshot);
  Simulation simulation(std::move(snapshot.particles), options, context.ranks);
  if (std::string const choice = setup::settle_method(settings, simulation.options());
      !choice.empty()) {
    log.line("  {}", choice);
  }
  if (!settings.dt) {
    log.line("  dt = {}{}", simulation.time_step(),
             settings.is_comoving() ? " in ln a, chosen for want of --dt"
                                    : ", chosen from the first forces");
    settings.dt = simulation.time_step();
    checked_steps(snapshot.time, *settings.dt, settings);
  }
  return {std::move(simulation), std::move(carried), snapshot.time};
}

RunState restore_from(SavedSimulation const& saved, RunContext const& context,
                      io::RunRecord const& record) {
  setup::RunSettings const& settings = context.settings;
  History const& history = saved.history;
  io::CarriedFields carried = recover_fields(context, record);
  SimulationOptions const options = setup::simulation_options(settings, history.start_time);
  check_schedule(settings, options);
  check_end_is_ahead(settings, record, history.start_time, history.time);
  log_hardware(context.log, context.ranks);
  context.log.line("resuming {} particles at time {}, after step {}",
                   context.ranks.sum(saved.types.size()), history.time, history.steps);
  for (auto const& [key, value] : setup::settings_in_force(settings)) {
    context.log.line("  {} = {}", key, io::abridged(value));
  }
  return {Simulation(context.ranks, saved, options), std::move(carried), history.start_time,
          history.steps};
}

/// Resumes the folder's run if there is one to resume, and else clears the folder for a new one.
RunState take_up(RunContext const& context, std::optional<Snapshot> start) {
  setup::RunSettings& settings = context.settings;
  std::optional<io::Checkpoint> const found = find_checkpoint(context);
  io::RunRecord record = found ? found->run : io::RunRecord{};
  bool const has_particles = found && found->simulation;
  if (found) {
    bool const is_input_given = start || !settings.input.empty();
    if (is_input_given) check_same_input(settings, start, record, context.ranks);
    context.ranks.together([&] { adopt_settings(settings, record); });
    // The input that the checkpoint names is about to be read again.
    if (!is_input_given && !has_particles) check_same_input(settings, start, record, context.ranks);
    context.folder.check_room_to_go_on(record);
  }
  if (!settings.t_end) io::refuse("give --t-end, the time to run to");

  setup::check_own_start(settings, start || !settings.input.empty());
  if (!found) setup::check_analyses_are_asked_for(settings);

  io::Paths inputs;
  bool const makes_start = !settings.start_model.empty();
  if (!has_particles && makes_start) {
    start = make_start(context);
    if (!settings.start.spectrum.empty()) inputs = {settings.start.spectrum};
  } else if (!has_particles && !start) {
    Input input = read_start(context);
    start = std::move(input.snapshot);
    inputs = std::move(input.files);
  }
  std::future<std::uint64_t> mark_of_files;
  // The settings tell which start a run has made for itself.
  if (!found && !makes_start) {
    auto const timing = context.meter.time(&RunCost::reading);
    if (inputs.empty()) {
      record.input_mark = io::mark_of_snapshot(*start, context.ranks);
    } else {
      mark_of_files =
          in_background(context.ranks, [&] { return io::mark_of_files(inputs, context.ranks); });
    }
  }
  RunState state = has_particles ? restore_from(*found->simulation, context, record)
                                 : start_from(*std::move(start), context, record);
  if (mark_of_files.valid()) record.input_mark = mark_of_files.get();
  state.record = record;
  state.record.settings = setup::settings_in_force(settings);
  if (!has_particles) state.record.has_fields = context.ranks.any(!state.carried.empty());
  if (!found) {
    context.folder.clear(inputs);
    auto const timing = context.meter.time(&RunCost::checkpoints);
    // Without particles, and so at no cost: a run that is killed from here on can be resumed.
    context.folder.write({state.record});
  }
  context.folder.tidy();
  return state;
}

std::string run_with_observers(RunContext const& context, RunState& state,
                               RunControl const& control) {
  setup::RunSettings const& settings = context.settings;
  Progress progress(settings, state.simulation, context.log);
  DiagnosticTables tables(settings, context.folder, state.simulation, state.start_time,
                          state.saved_step, context.ranks);
  Pictures pictures(context.folder.snapshot(0), settings.viewing, context.ranks);
  MergerTable mergers(context.folder, state.saved_step, context.ranks);
  Analyser analyser(context);
  std::vector<RunObserver*> observers{&progress, &tables, &mergers};
  if (!settings.analyses.empty()) observers.push_back(&analyser);
  std::optional<BoundMassTable> bound;
  if (setup::analyses_of(settings).bound)
    observers.push_back(&bound.emplace(context, state.saved_step));
  if (settings.pictures) observers.push_back(&pictures);
  observers.insert(observers.end(), control.observers.begin(), control.observers.end());
  return RunLoop(context, state, observers).run();
}

}  // namespace

RunResult run_in_folder(setup::RunSettings& settings, std::optional<Snapshot> start,
                        RunControl const& control, Communicator const& ranks) {
  CostMeter meter;
  Interruptions interruptions(settings, ranks);
  std::optional<StopSignals> signals;
  if (control.stops_on_signals) signals.emplace();
  settings.input_units = settings.units;
  setup::normalise_run(settings);
  setup::analyses_of(settings);
  if (start) accept_given_start(*start, settings, ranks);
  if (settings.output.empty()) {
    std::string const stem = std::filesystem::path(settings.input).stem().string();
    settings.output = (stem.empty() ? settings.start_model : stem) + "_run";
  }

  Log log(ranks, control.shows_progress);
  RunFolder folder(settings, ranks);
  RunContext const context{settings, folder, interruptions, log, meter, ranks};
  RunState state = take_up(context, std::move(start));
  meter.begin_steps(state.simulation);
  std::string const stop_cause = run_with_observers(context, state, control);
  RunCost const cost = meter.finish(state.simulation, ranks);
  log_cost(log, cost);

  RunResult result{
      std::move(state.simulation), settings.output, stop_cause, std::nullopt, log.notes(), cost};
  if (settings.check && result.is_finished()) result.check = result.simulation.check();
  return result;
}

}  // namespace infall::runner
