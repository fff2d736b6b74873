#include "cli/gravity_setup.hpp"

#include <algorithm>
#include <infall/runtime.hpp>
#include <limits>

#include "cli/files.hpp"
#include "cli/log.hpp"
#include "io/names.hpp"

namespace infall::cli {
namespace {

bool has_type(Particles const& particles, int type) {
  for (std::size_t row = 0; row < particles.size(); ++row) {
    if (particles.type(row) == type) return true;
  }
  return false;
}

void log_assumptions(Settings const& settings, io::Snapshot const& snapshot) {
  if (snapshot.box) {
    log_line("note: the file states a box of {}, which is not used: boundaries are open",
             fmt::join(*snapshot.box, " x "));
  }
  if (snapshot.cosmological) {
    log_line("note: the file states a redshift, but is taken as it stands, with no expansion");
  }
  if (has_type(snapshot.particles, 0)) log_line("note: gas is treated as collisionless");
  bool const gadget = snapshot.format == "gadget" || snapshot.format == "hdf5";
  if (gadget && !settings.gravitational_constant && !snapshot.gravitational_constant) {
    log_line("note: the file has no units, so G is 1; for kpc, 1e10 Msun and km/s give -G 43007.1");
  }
  if (settings.theta && settings.accuracy) log_line("note: --theta takes the place of --accuracy");
  for (auto const& entry : settings.type_softening) {
    if (has_type(snapshot.particles, entry.first)) continue;
    log_line("note: --type-softening names type {}, but no particle has it", entry.first);
  }
}

template <class Enum>
void settle(std::string& setting, Enum fallback) {
  if (setting.empty()) setting = io::name_of(fallback);
}

std::string own_softening(Particles const& particles) {
  if (particles.softenings.empty()) return "0";
  auto const [least, most] = std::ranges::minmax(particles.softenings);
  if (least == most) return fmt::format("{:.7g}, from the file", least);
  return fmt::format("{:.7g} to {:.7g}, from the file", least, most);
}

}  // namespace

SolverOptions solver_options(Settings const& settings) {
  SolverOptions options;
  options.accuracy = settings.accuracy.value_or(options.accuracy);
  options.method = io::named<Method>(settings.method).value_or(options.method);
  options.theta = settings.theta;
  if (settings.order) {
    options.order = std::min<std::uint64_t>(*settings.order, std::numeric_limits<int>::max());
  }
  options.precision = io::named<Precision>(settings.precision).value_or(options.precision);
  options.kernel = io::named<Kernel>(settings.kernel).value_or(options.kernel);
  options.softening = settings.softening;
  options.type_softening = settings.type_softening;
  options.pair_softening =
      io::named<PairSoftening>(settings.pair_softening).value_or(options.pair_softening);
  options.gravitational_constant =
      settings.gravitational_constant.value_or(options.gravitational_constant);
  validate(options);
  return options;
}

io::Snapshot load_for_gravity(Settings& settings) {
  // Bad options are refused before the time that a large file takes.
  SolverOptions const asked = solver_options(settings);
  io::Snapshot snapshot = read_input(settings);
  log_assumptions(settings, snapshot);

  settings.columns = snapshot.columns;
  settings.accuracy = settings.theta ? std::nullopt : std::optional(asked.accuracy);
  settle(settings.method, asked.method);
  settle(settings.precision, asked.precision);
  settle(settings.kernel, snapshot.kernel.value_or(asked.kernel));
  settle(settings.pair_softening, snapshot.pair_softening.value_or(asked.pair_softening));
  if (!settings.gravitational_constant) {
    settings.gravitational_constant =
        snapshot.gravitational_constant.value_or(asked.gravitational_constant);
  }

  SolverOptions const settled = solver_options(settings);
  snapshot.gravitational_constant = settled.gravitational_constant;
  snapshot.kernel = settled.kernel;
  snapshot.pair_softening = settled.pair_softening;
  snapshot.box.reset();
  return snapshot;
}

void log_start(Settings const& settings, std::string_view command, io::Snapshot const& snapshot) {
  Hardware const machine = hardware();
  log_line("infall {}: back end {}, device {}, {} host threads, {} lanes", version(),
           machine.backend, machine.device, machine.threads, machine.lanes);
  log_line("{} particles at time {}, in the format {}", snapshot.particles.size(), snapshot.time,
           snapshot.format);
  io::Provenance shown = settings_in_force(settings, command);
  if (!settings.softening) {
    shown.emplace_back("softening", own_softening(snapshot.particles) +
                                        (settings.type_softening.empty() ? "" : " (other types)"));
  }
  if (!settings.order) shown.emplace_back("order", "chosen by the solver");
  if (!settings.output.empty()) shown.emplace_back("output", settings.output);
  for (auto const& [key, value] : shown) log_line("  {} = {}", key, value);
}

void add_hardware(Report& report) {
  Hardware const machine = hardware();
  report.add("backend", machine.backend);
  report.add("device", machine.device);
  report.add("threads", static_cast<std::uint64_t>(machine.threads));
}

void add_errors(Report& report, std::string const& key, ErrorPercentiles const& errors) {
  report.add(key + ".samples", errors.samples);
  report.add(key + ".median", errors.median);
  report.add(key + ".p90", errors.p90);
  report.add(key + ".p99", errors.p99);
  report.add(key + ".max", errors.max);
}

std::string describe(ErrorPercentiles const& errors) {
  return fmt::format("force error of {} samples: median {:.1e}, p99 {:.1e}, max {:.1e}",
                     errors.samples, errors.median, errors.p99, errors.max);
}

}  // namespace infall::cli
