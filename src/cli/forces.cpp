#include <algorithm>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "gravity/accuracy/inaccurate.hpp"
#include "gravity/options.hpp"
#include "io/read.hpp"
#include "io/refuse.hpp"
#include "run/start_log.hpp"
#include "setup/gravity.hpp"

namespace infall::cli {
namespace {

constexpr std::uint64_t max_repeats = 1'000'000;

struct Timing {
  Evaluation first;
  Evaluation median;  ///< Of the repeats, or else the first.
  std::optional<ErrorPercentiles> last_audit;
  std::optional<ErrorPercentiles> last_tide_audit;
  bool is_accurate;
};

Timing evaluate(Solver& solver, std::uint64_t repeats, bool with_tides) {
  auto const once = [&] { return with_tides ? solver.evaluate_with_tides() : solver.evaluate(); };
  Evaluation const first = once();
  Timing timing{first, first, first.audit, first.tide_audit, first.is_accurate};
  std::vector<Evaluation> further;
  for (std::uint64_t k = 0; k < repeats; ++k) {
    further.push_back(once());
    timing.is_accurate = timing.is_accurate && further.back().is_accurate;
    if (further.back().audit) timing.last_audit = further.back().audit;
    if (further.back().tide_audit) timing.last_tide_audit = further.back().tide_audit;
  }
  if (further.empty()) return timing;
  std::ranges::sort(further, {}, &Evaluation::seconds);
  timing.median = further[repeats / 2];
  timing.median.seconds = (timing.median.seconds + further[(repeats - 1) / 2].seconds) / 2;
  return timing;
}

void add_timing(Report& report, Timing const& timing) {
  Evaluation const& typical = timing.median;
  report.add("first_seconds", timing.first.seconds);
  report.add("seconds", typical.seconds);
  report.add("method", io::name_of(typical.method));
  report.add("precision", io::name_of(typical.precision));
  report.add("order", static_cast<std::uint64_t>(typical.order));
  report.add("phases.tree", typical.tree_seconds);
  report.add("phases.upward", typical.upward_seconds);
  report.add("phases.far", typical.far_seconds);
  report.add("phases.near", typical.near_seconds);
  report.add("interactions.cell_cell", typical.cell_cell_interactions);
  report.add("interactions.cell_particle", typical.cell_particle_interactions);
  report.add("interactions.pair", typical.pair_interactions);
  report.add("device_bytes", typical.device_bytes);
  if (timing.last_audit) add_errors(report, "audit", *timing.last_audit);
  if (timing.last_tide_audit) add_errors(report, "tide_audit", *timing.last_tide_audit);
}

/// Fills `forces` and `tides`, which has nine numbers for each point.
void find_tides_at(Solver& solver, std::vector<Vector3> const& points, std::vector<Force>& forces,
                   std::vector<double>& tides, Report& report) {
  std::vector<Vector3> accelerations(points.size());
  std::vector<double> potentials(points.size());
  Evaluation const found =
      solver.write_tides_at(points, {tides.data(), points.size(), 9}, accelerations, potentials);
  if (found.tide_audit) add_errors(report, "tide_audit", *found.tide_audit);
  for (std::size_t row = 0; row < points.size(); ++row)
    forces.push_back({accelerations[row], potentials[row]});
}

void write_with_tides(io::Destination const& destination, std::vector<Force> const& forces,
                      std::vector<double> const& tides, Communicator const& ranks) {
  auto const fill = [&](std::size_t row, std::span<double> values) {
    auto next = std::ranges::copy(forces[row].acceleration, values.begin()).out;
    *next++ = forces[row].potential;
    for (int const element : {0, 1, 2, 4, 5, 8}) *next++ = tides[9 * row + element];
  };
  io::write_table(
      destination,
      {{"ax", "ay", "az", "phi", "xx", "xy", "xz", "yy", "yz", "zz"}, forces.size(), fill}, ranks);
}

void add_exchange(Report& report, Exchange const& exchange) {
  report.add("exchange.migration_seconds", exchange.migration_seconds);
  report.add("exchange.halo_seconds", exchange.halo_seconds);
  report.add("exchange.migrated", exchange.migrated);
  report.add("exchange.halo_bytes", exchange.halo_bytes);
  report.add("exchange.top_bytes", exchange.top_bytes);
  report.add("exchange.partners", static_cast<std::uint64_t>(exchange.partners));
  report.add("exchange.work_imbalance", exchange.work_imbalance);
  report.add("exchange.time_imbalance", exchange.time_imbalance);
}

/// So that a snapshot written with the forces gives the same ones when it is read again.
void store_softenings(Particles& particles, SolverOptions const& options) {
  if (!options.softening && options.type_softening.empty()) return;
  particles.softenings.resize(particles.size());
  for (std::size_t row = 0; row < particles.size(); ++row) {
    particles.softenings[row] = softening_in_force(particles, options, row);
  }
}

}  // namespace

Report forces_command(setup::ForcesSettings settings) {
  Communicator const& ranks = Communicator::world();
  std::uint64_t const repeats = settings.repeat.value_or(0);
  if (repeats > max_repeats) io::refuse("--repeat is past the limit of {}", max_repeats);
  std::optional<io::Destination> destination;
  if (!settings.output.empty()) destination = checked_destination(settings, {settings.at});
  bool const at_points = !settings.at.empty();
  bool const as_snapshot = destination && destination->format == io::OutputFormat::hdf5;
  if (destination && !as_snapshot && !io::is_table(destination->format)) {
    io::refuse("{} files cannot hold forces; write .npy, .csv, .txt or .hdf5",
               io::name_of(destination->format));
  }
  if (at_points && as_snapshot) io::refuse("--at writes .npy, .csv or .txt, not a snapshot");
  if (settings.tides && as_snapshot)
    io::refuse("--tides writes .npy, .csv or .txt, not a snapshot");

  std::vector<Vector3> const points =
      at_points ? io::read_points(settings.at, ranks) : std::vector<Vector3>{};
  setup::check_gravity(settings);
  Snapshot snapshot = read_input(settings);
  settings.columns = snapshot.columns;
  setup::Notes notes;
  SolverOptions const options = setup::plan_solver(settings, snapshot, ranks, notes);
  program_log().lines(notes);
  setup::state_gravity(snapshot, settings);
  runner::log_start(program_log(), settings, setup::settings_in_force(settings), settings.output,
                    snapshot, ranks);

  Solver solver(options, ranks);
  solver.set_particles(snapshot.particles);
  Timing const timing = evaluate(solver, repeats, settings.tides && !at_points);
  if (!timing.is_accurate) throw Inaccurate();
  Report report;
  report.add("count", snapshot.total);
  report.add("potential_energy", solver.potential_energy());
  add_timing(report, timing);

  std::vector<Force> forces;
  std::vector<double> tides;
  if (at_points && settings.tides) {
    tides.resize(9 * points.size());
    find_tides_at(solver, points, forces, tides, report);
  } else if (at_points) {
    forces = solver.forces_at(points);
  } else if (destination) {
    forces = solver.forces();
    tides.resize(settings.tides ? 9 * forces.size() : 0);
    if (settings.tides) solver.write_tides({tides.data(), forces.size(), 9});
  }
  if (destination) {
    if (as_snapshot) store_softenings(snapshot.particles, options);
    destination->provenance = setup::settings_in_force(settings);
    if (settings.tides) {
      write_with_tides(*destination, forces, tides, ranks);
    } else {
      io::write_forces(*destination, snapshot, forces, ranks);
    }
  }
  if (settings.check) {
    add_errors(report, "check", at_points ? solver.check_at(points, forces) : solver.check());
  }
  if (ranks.size() > 1) add_exchange(report, timing.median.exchange);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
