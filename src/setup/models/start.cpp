#include "setup/models/start.hpp"

#include <fmt/ranges.h>

#include "core/option_range.hpp"
#include "io/refuse.hpp"
#include "models/cosmological/lattice.hpp"
#include "models/model.hpp"
#include "setup/models/galaxy.hpp"
#include "setup/units.hpp"
#include "setup/values/in_force.hpp"

namespace infall::setup {
namespace {

bool is_cosmological(std::string_view model) {
  return std::ranges::count(models::cosmological_names, model) > 0;
}

bool is_plain_sphere(std::string_view model) {
  return model == "plummer" || model == "hernquist" || model == "king" || model == "uniform";
}

/// Refuses options that are for another model, or that give the same.
void check_model_settings(IcSettings const& settings) {
  auto const require = [&](bool is_given, bool is_allowed, char const* options,
                           char const* models) {
    if (is_given && !is_allowed) io::refuse("{} for {}, not {}", options, models, settings.model);
  };
  bool const is_merger = settings.model == "merger";
  bool const is_scaled = settings.total_mass || settings.half_mass_radius;
  require(settings.w0.has_value(), settings.model == "king", "--w0 is", "king");
  require(settings.m200 || settings.concentration, settings.model == "nfw",
          "--m200 and --concentration are", "nfw");
  require(names_parts(settings), is_merger || settings.model == "galaxy",
          "--disc, --bulge and --halo are", "galaxy and merger");
  require(settings.mass_ratio || settings.pericentre || settings.eccentricity ||
              settings.separation || !settings.tilts.empty(),
          is_merger, "--mass-ratio and the options of the orbit are", "merger");
  require(is_scaled || !settings.shift.empty() || !settings.boost.empty() || settings.softening ||
              !settings.units.empty() || settings.gravitational_constant,
          !is_cosmological(settings.model), "the units, size, place and softening are",
          "the isolated models");
  if (is_scaled && (settings.m200 || names_parts(settings))) {
    io::refuse("--total-mass and --half-mass-radius would rescale {}; give one or the other",
               settings.m200 ? "--m200" : "--disc, --bulge and --halo");
  }
  require_positive("--total-mass", settings.total_mass);
  require_positive("--half-mass-radius", settings.half_mass_radius);
  require_positive("--m200", settings.m200);
  require_positive("-G", settings.gravitational_constant);
  require_not_negative("--softening", settings.softening.value_or(0));

  bool const has_units = !settings.units.empty() && units_called(settings.units).in_cgs;
  bool const has_mass = settings.total_mass || settings.mass_function == MassFunction::kroupa;
  if (has_units && is_plain_sphere(settings.model) && !(has_mass && settings.half_mass_radius)) {
    io::refuse("in --units {}, {} needs --total-mass and --half-mass-radius, as in 1e5Msun and 5pc",
               settings.units, settings.model);
  }
}

/// Also fills in the default --units.
UnitsInForce units_of_start(IcSettings& settings) {
  if (is_cosmological(settings.model)) {
    return units_in_force("gadget-mpc", {}, {.cosmological = true, .little_h = settings.little_h});
  }
  if (settings.units.empty() && !settings.gravitational_constant &&
      (settings.model == "nfw" || is_galactic(settings))) {
    settings.units = "kpc-msun-kms";
  }
  return units_in_force(settings.units, settings.gravitational_constant, {});
}

void check_cluster_settings(IcSettings const& settings) {
  bool const is_kroupa = settings.mass_function == MassFunction::kroupa;
  if (!is_kroupa && !settings.mass_limits.empty()) {
    io::refuse("--mass-limits needs --mass-function kroupa");
  }
  if (!settings.binary_share && !settings.binary_axes.empty()) {
    io::refuse("--binary-axes needs --binaries");
  }
  if ((is_kroupa || settings.binary_share) && !is_plain_sphere(settings.model)) {
    io::refuse("{} is for the spheres, not {}", is_kroupa ? "--mass-function" : "--binaries",
               settings.model);
  }
}

void check_field_settings(IcSettings const& settings) {
  if (settings.model == "box") return;
  if (settings.model != "zeldovich" && (!settings.spectrum.empty() || settings.sigma8)) {
    io::refuse("--spectrum and --sigma8 are for box and zeldovich, not {}", settings.model);
  }
  for (auto const& [key, value] : settings_in_force<BoxStartSettings>(settings)) {
    if (key == "n" || key == "seed" || key == "spectrum" || key == "sigma8") continue;
    io::refuse("--{} is for box, not {}", key, settings.model);
  }
  CosmologySettings cosmology = static_cast<CosmologySettings const&>(settings);
  // It gives the critical density.
  if (settings.model == "nfw" || is_galactic(settings)) cosmology.little_h.reset();
  if (!is_cosmological(settings.model) &&
      (!settings.box.empty() || settings.redshift || !settings_in_force(cosmology).empty())) {
    io::refuse("--box, --redshift and the cosmology are for box, zeldovich and pancake, not {}",
               settings.model);
  }
}

}  // namespace

bool is_galactic(IcSettings const& settings) {
  return settings.model == "galaxy" ||
         (settings.model == "merger" &&
          (names_parts(settings) || (!settings.units.empty() && settings.units != "nbody")));
}

void check_start(IcSettings const& settings, Communicator const& ranks) {
  if (settings.model.empty()) {
    io::refuse("name a model: {}, {}", fmt::join(models::model_names, ", "),
               fmt::join(models::cosmological_names, ", "));
  }
  std::uint64_t const limit = io::max_particles * ranks.size();
  if (!settings.count || *settings.count == 0 || *settings.count > limit) {
    io::refuse("give -n, the number of particles, from 1 to {}", limit);
  }
  check_field_settings(settings);
  check_cluster_settings(settings);
  check_model_settings(settings);
}

Snapshot make_start(IcSettings& settings, Communicator const& ranks, Notes& notes,
                    io::Facts& facts) {
  check_start(settings, ranks);
  settings.seed = settings.seed.value_or(models::Recipe{}.seed);
  UnitsInForce const units = units_of_start(settings);
  settle_values(options_of(settings), units);
  return is_cosmological(settings.model) ? cosmological_start(settings, ranks, notes, facts)
                                         : isolated_start(settings, units, ranks, notes, facts);
}

void check_own_start(RunSettings const& settings, bool has_input) {
  if (settings.start_model.empty()) {
    io::Provenance given = settings_in_force(settings.start);
    if (given.empty()) given = settings_in_force(settings.model);
    if (settings.start.redshift)
      io::refuse("--z-start needs --ic box; a file's start is --t-start");
    if (!given.empty())
      io::refuse("the option {} needs --ic, in place of an input", given.front().first);
    return;
  }
  if (has_input || !settings.columns.empty() || settings.particle_mass) {
    io::refuse("--ic makes the start, so leave out the input, --columns and --mass");
  }
  if (settings.t_start && is_cosmological(settings.start_model)) {
    io::refuse("with --ic, give --z-start in place of --t-start");
  }
}

Snapshot make_start(RunSettings& settings, Communicator const& ranks, Notes& notes) {
  IcSettings start;
  start.model = settings.start_model;
  static_cast<CosmologySettings&>(start) = static_cast<CosmologySettings const&>(settings);
  static_cast<BoxStartSettings&>(start) = settings.start;
  static_cast<ModelSettings&>(start) = settings.model;
  bool const is_isolated = !is_cosmological(start.model);
  if (is_isolated) {
    start.units = settings.units;
    start.gravitational_constant = settings.gravitational_constant;
  }
  UnitsInForce const units = units_of_start(start);
  settle_values(options_of(static_cast<GravitySettings&>(settings)), units);
  if (is_isolated) {
    settings.units = start.units;
    start.softening = settings.softening;
  } else {
    start.box = settings.box;
  }
  io::Facts facts;
  Snapshot snapshot = make_start(start, ranks, notes, facts);
  settings.start = static_cast<BoxStartSettings const&>(start);
  return snapshot;
}

}  // namespace infall::setup
