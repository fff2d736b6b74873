#include "io/particles/edit.hpp"
#include "io/particles/rescale.hpp"
#include "io/refuse.hpp"
#include "models/binaries.hpp"
#include "models/king.hpp"
#include "models/kroupa.hpp"
#include "models/model.hpp"
#include "setup/models/galaxy.hpp"
#include "setup/models/start.hpp"

namespace infall::setup {
namespace {

/// Also fills in the default axes. `length` is the model's unit.
std::optional<models::PrimordialBinaries> settled_binaries(IcSettings& settings, double length) {
  if (!settings.binary_share) return {};
  // In Henon's units, a pair of average stars is bound by 3/2 kT at this distance.
  double const soft_axis = 2 * length / static_cast<double>(*settings.count);
  if (settings.binary_axes.empty()) settings.binary_axes = {1e-3 * soft_axis, soft_axis};
  if (settings.binary_axes.size() != 2) {
    io::refuse("--binary-axes needs two lengths, as in 1e-6,1e-3");
  }
  return models::PrimordialBinaries(*settings.binary_share, *settings.count,
                                    settings.binary_axes[0] / length,
                                    settings.binary_axes[1] / length);
}

/// Also fills in the default limits.
std::optional<models::KroupaMasses> settled_masses(IcSettings& settings) {
  if (settings.mass_function != MassFunction::kroupa) return {};
  if (settings.mass_limits.empty()) settings.mass_limits = {0.08, 100};
  if (settings.mass_limits.size() != 2) {
    io::refuse("--mass-limits needs two solar masses, as in 0.08,100");
  }
  return models::KroupaMasses(settings.mass_limits[0], settings.mass_limits[1]);
}

void add_king(io::Facts& facts, double w0, double length) {
  models::KingSphere const sphere(w0);
  facts.emplace_back("w0", w0);
  facts.emplace_back("concentration", sphere.concentration());
  facts.emplace_back("core_radius", sphere.core_radius() * length);
  facts.emplace_back("tidal_radius", sphere.tidal_radius() * length);
}

/// With the units that its own options give it, before any --total-mass or --half-mass-radius.
ModelUnits settle_recipe(models::Recipe& recipe, IcSettings& settings, UnitsInForce const& units) {
  if (recipe.model == "king") recipe.w0 = *(settings.w0 = settings.w0.value_or(recipe.w0));
  if (recipe.model == "merger") recipe.encounter = encounter_of(settings);
  if (recipe.model == "nfw") {
    double const c = recipe.concentration = settings.concentration.value_or(recipe.concentration);
    if (c < 1 || c > 100) io::refuse("--concentration must be from 1 to 100");
    // Half of the length of Power et al. (2003, MNRAS 338, 14).
    recipe.softening = std::min(2 * c / std::sqrt(static_cast<double>(recipe.count)), 0.5);
    if (!units.system && !settings.m200) return {1 / c, 1};
    double const mass =
        settings.m200 ? *settings.m200 : number_of("1e12Msun", powers::mass, units, "");
    return {radius_200(mass, settings.little_h, units, "nfw") / c, mass};
  }
  if (!is_galactic(settings)) return {};
  auto const [galaxy, own] = galaxy_of(settings, units);
  recipe.galaxy = galaxy;
  recipe.encounter.separation =
      2 * galaxy.half_mass_radius() * (1 + std::cbrt(recipe.encounter.mass_ratio));
  return own;
}

Vector3 vector_of(std::vector<double> const& values, char const* option) {
  if (values.empty()) return {};
  if (values.size() != 3) io::refuse("{} needs three numbers with commas, as in 10,0,-2", option);
  return {values[0], values[1], values[2]};
}

/// The sum of the stars' masses in solar masses, or 0 if they have no mass function.
double make_stars(Particles& particles, models::Recipe const& recipe, IcSettings& settings,
                  double length, Communicator const& ranks, io::Facts& facts) {
  std::optional<models::KroupaMasses> const masses = settled_masses(settings);
  std::optional<models::PrimordialBinaries> const binaries = settled_binaries(settings, length);
  // Rows are shared out in twos, so that no binary is split.
  Share const twos = io::own_share((recipe.count + 1) / 2, ranks);
  auto const row = [&](std::uint64_t two) { return std::min(2 * two, recipe.count); };
  ranks.together(
      [&] { particles = models::generate(recipe, row(twos.first), row(twos.first + twos.count)); });
  double const solar_masses = masses ? masses->assign(particles, recipe.seed, recipe.count) : 0;
  if (masses) facts.emplace_back("solar_masses", solar_masses);
  if (binaries) {
    binaries->pair_up(particles, recipe.seed);
    facts.emplace_back("binaries", binaries->count());
  }
  return solar_masses;
}

}  // namespace

Snapshot isolated_start(IcSettings& settings, UnitsInForce const& units, Communicator const& ranks,
                        Notes& notes, io::Facts& facts) {
  Vector3 const shift = vector_of(settings.shift, "--shift");
  Vector3 const boost = vector_of(settings.boost, "--boost");
  models::Recipe recipe{settings.model, *settings.count, *settings.seed};
  ModelUnits own = settle_recipe(recipe, settings, units);
  models::ModelSize const size = models::size_of(recipe);
  if (settings.total_mass) own.mass = *settings.total_mass / size.mass;
  if (settings.half_mass_radius) own.length = *settings.half_mass_radius / size.half_mass_radius;
  if (settings.softening) {
    recipe.softening = recipe.galaxy.disc.softening = *settings.softening / own.length;
  }
  if (recipe.model == "merger") settle_orbit(recipe.encounter, settings, own.length);
  if (recipe.model == "king") add_king(facts, recipe.w0, own.length);

  Snapshot snapshot{.gravitational_constant = 1};
  double const solar_masses =
      make_stars(snapshot.particles, recipe, settings, own.length, ranks, facts);
  if (solar_masses > 0 && units.system) {
    double const drawn = solar_masses * number_of("1Msun", powers::mass, units, "");
    if (settings.total_mass) {
      notes.add("note: the stars' masses are scaled by {:.4g} to add up to --total-mass",
                own.mass / drawn);
    } else {
      own.mass = drawn;
    }
  }
  double const speed = std::sqrt(units.gravitational_constant * own.mass / own.length);
  if (!std::isnormal(speed)) io::refuse("the model's speeds are {}; use other units", speed);
  io::rescale(snapshot, {own.length, own.mass, speed});
  snapshot.gravitational_constant = units.gravitational_constant;
  snapshot.units = units.system;
  Particles& particles = snapshot.particles;
  if (settings.softening) particles.softenings.assign(particles.size(), *settings.softening);
  if (!settings.shift.empty()) io::translate(particles.positions, shift);
  if (!settings.boost.empty()) io::translate(particles.velocities, boost);

  facts.emplace_back("total_mass", size.mass * own.mass);
  facts.emplace_back("half_mass_radius", size.half_mass_radius * own.length);
  if (recipe.model == "nfw") facts.emplace_back("r200", recipe.concentration * own.length);
  if (recipe.model == "merger") {
    facts.emplace_back("separation", recipe.encounter.separation * own.length);
  }
  return snapshot;
}

}  // namespace infall::setup
