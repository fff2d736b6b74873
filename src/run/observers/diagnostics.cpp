#include "run/observers/diagnostics.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "dynamics/fields/kinds.hpp"
#include "io/ranks.hpp"
#include "run/schedule.hpp"

namespace infall::runner {
namespace {

/// A run of more steps than this logs diagnostics at a stride.
constexpr double max_diagnostic_rows = 1e5;

/// Empty for fields that do no work.
std::string moving_field_header(Simulation const& simulation, setup::RunSettings const& settings) {
  std::string header = std::ranges::any_of(settings.external, does_work) ? ",field_work" : "";
  for (std::size_t k = 1; k <= simulation.field_centres().size(); ++k) {
    header += fmt::format(",field_{0}_x,field_{0}_y,field_{0}_z", k);
  }
  return header;
}

std::string diagnostics_header(setup::RunSettings const& settings) {
  return fmt::format(
      "time,step,kinetic_energy,potential_energy,total_energy,energy_error,momentum_x,momentum_y,"
      "momentum_z,angular_momentum_x,angular_momentum_y,angular_momentum_z{}{}{}",
      settings.external.empty() ? "" : ",external_energy",
      settings.escape_radius ? ",escaped_energy,count" : "",
      settings.is_comoving() ? ",redshift" : "");
}

std::string diagnostics_row(Simulation const& simulation, setup::RunSettings const& settings) {
  Diagnostics const now = simulation.diagnostics();
  std::string row =
      fmt::format("{},{},{},{},{},{},{},{}", simulation.time(), simulation.steps(),
                  now.kinetic_energy, now.potential_energy, now.total_energy(), now.energy_error,
                  fmt::join(now.momentum, ","), fmt::join(now.angular_momentum, ","));
  if (!settings.external.empty()) row += fmt::format(",{}", now.external_energy);
  if (settings.escape_radius) row += fmt::format(",{},{}", now.escaped_energy, now.count);
  if (settings.is_comoving()) row += fmt::format(",{}", 1 / simulation.time() - 1);
  if (std::ranges::any_of(settings.external, does_work)) row += fmt::format(",{}", now.field_work);
  for (Vector3 const& centre : simulation.field_centres()) {
    row += fmt::format(",{}", fmt::join(centre, ","));
  }
  return row;
}

std::string escaper_rows(Simulation const& simulation) {
  Particles const& gone = simulation.escapers();
  std::string rows;
  for (std::size_t k = 0; k < gone.size(); ++k) {
    rows += fmt::format("{},{},{},{},{},{}\n", simulation.time(), simulation.steps(), gone.ids[k],
                        gone.masses[k], fmt::join(gone.positions[k], ","),
                        fmt::join(gone.velocities[k], ","));
  }
  return rows;
}

}  // namespace

DiagnosticTables::DiagnosticTables(setup::RunSettings const& settings, RunFolder const& folder,
                                   Simulation const& simulation, double start_time,
                                   std::optional<std::uint64_t> last_step,
                                   Communicator const& ranks)
    : settings_(&settings), ranks_(ranks) {
  double const steps = checked_steps(start_time, simulation.time_step(), settings);
  row_stride_ = static_cast<std::uint64_t>(std::max(1.0, std::ceil(steps / max_diagnostic_rows)));
  std::string header = diagnostics_header(settings) + moving_field_header(simulation, settings);
  if (double const interval = settings.structure_every.value_or(0); interval > 0) {
    structure_.emplace(interval, start_time, simulation.time());
    header += StructureColumns::header();
  }
  io::on_first_rank(ranks_, [&] {
    diagnostics_.emplace(folder.diagnostics(), header, last_step);
    if (settings.escape_radius) {
      escapers_.emplace(folder.escapers(), "time,step,id,m,x,y,z,vx,vy,vz", last_step);
    }
  });
}

void DiagnosticTables::after_step(Simulation const& simulation, bool is_snapshot_time) {
  bool const is_measured =
      structure_ && (structure_->falls_due(simulation.time()) || is_snapshot_time);
  bool const with_diagnostics =
      is_snapshot_time || is_measured || simulation.steps() % row_stride_ == 0;
  bool const with_escapers = simulation.escapers().size() > 0;
  if (!with_diagnostics && !with_escapers) return;
  std::string further_cells;
  if (structure_) {
    further_cells =
        is_measured ? StructureColumns::measured(simulation, ranks_) : StructureColumns::blank();
  }
  io::on_first_rank(ranks_, [&] {
    if (with_diagnostics) {
      diagnostics_->append(diagnostics_row(simulation, *settings_) + further_cells + '\n');
    }
    if (with_escapers) escapers_->append(escaper_rows(simulation));
  });
}

void DiagnosticTables::before_checkpoint() {
  io::on_first_rank(ranks_, [&] {
    diagnostics_->sync();
    if (escapers_) escapers_->sync();
  });
}

}  // namespace infall::runner
