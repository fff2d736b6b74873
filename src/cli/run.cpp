#include "run/run.hpp"

#include "cli/commands.hpp"
#include "cli/gravity_report.hpp"
#include "dynamics/fields/kinds.hpp"
#include "run/cost.hpp"

namespace infall::cli {
namespace {

void add_cost(Report& report, RunCost const& cost) {
  report.add("seconds", cost.seconds);
  for (auto const& [name, seconds] : runner::phases_of(cost)) {
    report.add(fmt::format("phase_seconds.{}", name), seconds);
  }
  for (auto const& [name, seconds] : runner::step_phases_of(cost)) {
    report.add(fmt::format("step_phase_seconds.{}", name), seconds);
  }
  report.add("peak_device_bytes", cost.peak_device_bytes);
  report.add("peak_bytes_per_particle", cost.peak_bytes_per_particle);
}

Report run_report(RunResult const& result, setup::RunSettings const& settings) {
  Simulation const& simulation = result.simulation;
  Diagnostics const last = simulation.diagnostics();
  Report report;
  report.add("finished", result.is_finished());
  report.add("time", simulation.time());
  if (settings.is_comoving()) report.add("redshift", 1 / simulation.time() - 1);
  report.add("integrator", io::name_of(simulation.options().integrator));
  report.add("steps", simulation.steps());
  report.add("substeps", simulation.substeps());
  report.add("particle_steps", simulation.particle_steps());
  report.add("dt", simulation.time_step());
  report.add("count", last.count);
  report.add("kinetic_energy", last.kinetic_energy);
  report.add("potential_energy", last.potential_energy);
  if (!settings.external.empty()) report.add("external_energy", last.external_energy);
  if (std::ranges::any_of(settings.external, does_work)) report.add("field_work", last.field_work);
  if (settings.escape_radius) report.add("escaped_energy", last.escaped_energy);
  report.add("total_energy", last.total_energy());
  report.add("energy_error", last.energy_error);
  if (result.check) add_errors(report, "check", *result.check);
  add_cost(report, result.cost);
  report.add("output", settings.output);
  add_hardware(report);
  if (!result.is_finished()) report.set_status(status_unfinished);
  return report;
}

}  // namespace

Report run_command(setup::RunSettings settings) {
  catch_stop_signals();
  keep_freed_memory();
  RunResult const result = runner::run_in_folder(settings, std::nullopt, {.shows_progress = true},
                                                 Communicator::world());
  return run_report(result, settings);
}

}  // namespace infall::cli
