#include "setup/models/start.hpp"

#include <fmt/ranges.h>

#include "io/refuse.hpp"
#include "models/cosmological/lattice.hpp"
#include "models/model.hpp"

namespace infall::setup {
namespace {

bool is_cosmological(std::string_view model) {
  return std::ranges::count(models::cosmological_names, model) > 0;
}

void check_cluster_settings(IcSettings const& settings) {
  if (settings.w0 && settings.model != "king") {
    io::refuse("--w0 is for king, not {}", settings.model);
  }
  bool const is_kroupa = settings.mass_function == MassFunction::kroupa;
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
  if (!is_cosmological(settings.model) &&
      (!settings.box.empty() || settings.redshift ||
       !settings_in_force<CosmologySettings>(settings).empty())) {
    io::refuse("--box, --redshift and the cosmology are for box, zeldovich and pancake, not {}",
               settings.model);
  }
}

}  // namespace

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
}

Snapshot make_start(IcSettings& settings, Communicator const& ranks, Notes& notes,
                    io::Facts& facts) {
  check_start(settings, ranks);
  settings.seed = settings.seed.value_or(models::Recipe{}.seed);
  return is_cosmological(settings.model) ? cosmological_start(settings, ranks, notes, facts)
                                         : isolated_start(settings, ranks, facts);
}

void check_own_start(RunSettings const& settings, bool has_input) {
  if (settings.start_model.empty()) {
    io::Provenance const given = settings_in_force(settings.start);
    if (settings.start.redshift)
      io::refuse("--z-start needs --ic box; a file's start is --t-start");
    if (!given.empty())
      io::refuse("the option {} needs --ic box, in place of an input", given.front().first);
    return;
  }
  if (has_input || !settings.columns.empty() || settings.particle_mass) {
    io::refuse("--ic makes the start, so leave out the input, --columns and --mass");
  }
  if (settings.t_start) io::refuse("with --ic, give --z-start in place of --t-start");
}

Snapshot make_start(RunSettings& settings, Communicator const& ranks, Notes& notes) {
  IcSettings start;
  start.model = settings.start_model;
  start.box = settings.box;
  static_cast<CosmologySettings&>(start) = static_cast<CosmologySettings const&>(settings);
  static_cast<BoxStartSettings&>(start) = settings.start;
  io::Facts facts;
  Snapshot snapshot = make_start(start, ranks, notes, facts);
  settings.start = static_cast<BoxStartSettings const&>(start);
  return snapshot;
}

}  // namespace infall::setup
