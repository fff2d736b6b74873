#include <fmt/ranges.h>

#include <cmath>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/log.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "io/table/power_table.hpp"
#include "io/units.hpp"
#include "models/binaries.hpp"
#include "models/cosmological/zeldovich.hpp"
#include "models/king.hpp"
#include "models/kroupa.hpp"
#include "models/model.hpp"
#include "setup/units.hpp"

namespace infall::cli {
namespace {

bool is_cosmological(std::string_view model) {
  return std::ranges::count(models::cosmological_names, model) > 0;
}

void check_cluster_settings(setup::IcSettings const& settings, io::OutputFormat format) {
  if (settings.w0 && settings.model != "king") {
    io::refuse("--w0 is for king, not {}", settings.model);
  }
  bool const is_kroupa = settings.mass_function == setup::MassFunction::kroupa;
  if (!is_kroupa && !settings.mass_limits.empty()) {
    io::refuse("--mass-limits needs --mass-function kroupa");
  }
  if (!settings.binary_share && !settings.binary_axes.empty()) {
    io::refuse("--binary-axes needs --binaries");
  }
  if ((is_kroupa || settings.binary_share) &&
      (settings.model == "merger" || is_cosmological(settings.model))) {
    io::refuse("{} is for the spheres, not {}", is_kroupa ? "--mass-function" : "--binaries",
               settings.model);
  }
  if (settings.binary_share > 0 && !io::is_hdf5(format) && !io::is_table(format)) {
    io::refuse("the floats of {} cannot hold a binary's orbit; write .hdf5, .npy or text",
               settings.output);
  }
}

/// Also fills in the default axes.
std::optional<models::PrimordialBinaries> settled_binaries(setup::IcSettings& settings) {
  if (!settings.binary_share) return {};
  // In Henon's units, a pair of average stars is bound by 3/2 kT at this distance.
  double const soft_axis = 2 / static_cast<double>(*settings.count);
  if (settings.binary_axes.empty()) settings.binary_axes = {1e-3 * soft_axis, soft_axis};
  if (settings.binary_axes.size() != 2) {
    io::refuse("--binary-axes needs two lengths, as in 1e-6,1e-3");
  }
  return models::PrimordialBinaries(*settings.binary_share, *settings.count,
                                    settings.binary_axes[0], settings.binary_axes[1]);
}

/// Also fills in the default limits.
std::optional<models::KroupaMasses> settled_masses(setup::IcSettings& settings) {
  if (settings.mass_function != setup::MassFunction::kroupa) return {};
  if (settings.mass_limits.empty()) settings.mass_limits = {0.08, 100};
  if (settings.mass_limits.size() != 2) {
    io::refuse("--mass-limits needs two solar masses, as in 0.08,100");
  }
  return models::KroupaMasses(settings.mass_limits[0], settings.mass_limits[1]);
}

void report_king(Report& report, double w0) {
  models::KingSphere const sphere(w0);
  report.add("w0", w0);
  report.add("concentration", sphere.concentration());
  report.add("core_radius", sphere.core_radius());
  report.add("half_mass_radius", sphere.half_mass_radius());
  report.add("tidal_radius", sphere.tidal_radius());
}

/// Also fills in the defaults, and reports what follows from them.
Snapshot isolated_start(setup::IcSettings& settings, Communicator const& ranks, Report& report) {
  if (!settings.box.empty() || settings.redshift || settings.omega_matter ||
      settings.omega_lambda || settings.omega_radiation || settings.little_h) {
    io::refuse("--box, --redshift and the cosmology are for zeldovich and pancake, not {}",
               settings.model);
  }
  models::Recipe const recipe{settings.model, *settings.count, *settings.seed,
                              settings.w0.value_or(models::Recipe{}.w0)};
  if (recipe.model == "king") {
    settings.w0 = recipe.w0;
    report_king(report, recipe.w0);
  }
  std::optional<models::KroupaMasses> const masses = settled_masses(settings);
  std::optional<models::PrimordialBinaries> const binaries = settled_binaries(settings);
  // Rows are shared out in twos, so that no binary is split.
  Share const twos = io::own_share((recipe.count + 1) / 2, ranks);
  auto const row = [&](std::uint64_t two) { return std::min(2 * two, recipe.count); };
  Snapshot snapshot{.gravitational_constant = 1};
  ranks.together([&] {
    snapshot.particles = models::generate(recipe, row(twos.first), row(twos.first + twos.count));
  });
  if (masses) {
    report.add("solar_masses", masses->assign(snapshot.particles, recipe.seed, recipe.count));
  }
  if (binaries) {
    binaries->pair_up(snapshot.particles, recipe.seed);
    report.add("binaries", binaries->count());
  }
  return snapshot;
}

/// Also fills in the defaults.
models::Lattice settled_lattice(setup::IcSettings& settings, setup::NamedUnits const& units) {
  auto const side = static_cast<std::uint64_t>(std::llround(std::cbrt(*settings.count)));
  if (side * side * side != *settings.count) {
    io::refuse("{} fills a lattice, so -n must be a cube, such as {} = {}^3", settings.model,
               side * side * side, side);
  }
  if (settings.box.size() != 1 || settings.box[0] <= 0) {
    io::refuse("give --box, the one side of a cubic box in Mpc/h");
  }
  if (settings.omega_matter.value_or(0) <= 0) io::refuse("give a positive --omega-matter");
  if (settings.omega_radiation.value_or(0) < 0) io::refuse("--omega-radiation is negative");
  if (settings.little_h.value_or(1) <= 0) io::refuse("--little-h must be positive");
  settings.redshift = settings.redshift.value_or(49);
  if (*settings.redshift < 0) io::refuse("--redshift must be 0 or more");
  double const radiation = settings.omega_radiation.value_or(0);
  settings.omega_lambda = settings.omega_lambda.value_or(1 - *settings.omega_matter - radiation);
  return {side,
          settings.box[0],
          1 / (1 + *settings.redshift),
          {*settings.omega_matter, *settings.omega_lambda, radiation,
           io::hubble_constant_in(*units.in_cgs)},
          units.gravitational_constant};
}

models::PowerSpectrum read_spectrum(setup::IcSettings const& settings, Communicator const& ranks) {
  if (settings.spectrum.empty()) io::refuse("give --spectrum, a table of k and P(k)");
  if (settings.sigma8.value_or(1) <= 0) io::refuse("--sigma8 must be positive");
  models::PowerSpectrum spectrum = io::together(
      ranks, [&] { return models::PowerSpectrum(io::read_power_table(settings.spectrum)); });
  double const sigma8 = spectrum.rms_in_spheres(8);
  log_line("the spectrum has sigma8 = {:.4g}", sigma8);
  if (settings.sigma8) spectrum.scale(std::pow(*settings.sigma8 / sigma8, 2));
  return spectrum;
}

Snapshot cosmological_start(setup::IcSettings& settings, Communicator const& ranks) {
  setup::NamedUnits const units = setup::units_called("gadget-mpc");
  models::Lattice const lattice = settled_lattice(settings, units);
  return {.particles = settings.model == "pancake"
                           ? models::pancake(lattice, ranks)
                           : models::zeldovich(lattice, read_spectrum(settings, ranks),
                                               *settings.seed, ranks),
          .time = lattice.expansion,
          .gravitational_constant = units.gravitational_constant,
          .box = Vector3{lattice.box, lattice.box, lattice.box},
          .cosmological = true,
          .cosmology = lattice.cosmology,
          .little_h = settings.little_h,
          .units = units.in_cgs};
}

}  // namespace

Report ic_command(setup::IcSettings settings) {
  if (settings.model.empty()) {
    io::refuse("name a model: {}, {}", fmt::join(models::model_names, ", "),
               fmt::join(models::cosmological_names, ", "));
  }
  Communicator const& ranks = Communicator::world();
  std::uint64_t const limit = io::max_particles * ranks.size();
  if (!settings.count || *settings.count == 0 || *settings.count > limit) {
    io::refuse("give -n, the number of particles, from 1 to {}", limit);
  }
  if (settings.output.empty()) io::refuse("name the output, as in -o {}.hdf5", settings.model);
  io::Destination destination = checked_destination(settings, {settings.spectrum});

  if (settings.model != "zeldovich" && (!settings.spectrum.empty() || settings.sigma8)) {
    io::refuse("--spectrum and --sigma8 are for zeldovich, not {}", settings.model);
  }
  check_cluster_settings(settings, destination.format);

  settings.seed = settings.seed.value_or(models::Recipe{}.seed);
  Report report;
  report.add("model", settings.model);
  report.add("count", *settings.count);
  report.add("seed", *settings.seed);
  report.add("output", settings.output);

  Snapshot const snapshot = is_cosmological(settings.model)
                                ? cosmological_start(settings, ranks)
                                : isolated_start(settings, ranks, report);
  destination.provenance = setup::settings_in_force(settings);
  io::write_snapshot(destination, snapshot, ranks);
  log_losses(destination, snapshot);
  return report;
}

}  // namespace infall::cli
