#include "setup/start/cosmology.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/ranks/communicator.hpp"
#include "dynamics/background.hpp"
#include "io/refuse.hpp"
#include "io/units.hpp"
#include "setup/gravity.hpp"
#include "setup/units.hpp"

namespace infall::setup {
namespace {

/// Unset with open boundaries.
std::optional<double> mean_density(SimulationSettings const& settings, Particles const& share,
                                   Communicator const& ranks) {
  std::optional<Vector3> const box = box_of(settings.box);
  if (!box) return std::nullopt;
  auto const [x, y, z] = *box;
  return ranks.sum(std::reduce(share.masses.begin(), share.masses.end())) / x / y / z;
}

double omega_of(double density, double g, double hubble) {
  return 8 * std::numbers::pi / 3 * g * density / hubble / hubble;
}

/// Light neutrinos, which no particles stand for, make up less than this allows.
bool agree(double omega, double stated) { return std::abs(omega / stated - 1) <= 0.01; }

std::optional<double> hubble_from_units(SimulationSettings const& settings,
                                        Snapshot const& snapshot) {
  auto const units = settings.units.empty() ? std::nullopt : units_called(settings.units).in_cgs;
  if (!units) return std::nullopt;
  double const per_h = io::hubble_constant_in(*units);
  if (!snapshot.units_without_h) return per_h;
  return settings.little_h ? std::optional(per_h * *settings.little_h) : std::nullopt;
}

/// The end of a message. Empty if no named units make this density that of `omega`.
std::string units_that_fit(std::optional<double> density, std::optional<double> omega) {
  for (NamedUnits const& units : all_named_units()) {
    if (!units.in_cgs || !density || !omega) continue;
    double const hubble = io::hubble_constant_in(*units.in_cgs);
    if (!agree(omega_of(*density, units.gravitational_constant, hubble), *omega)) continue;
    return fmt::format(". The density fits --units {}", units.name);
  }
  return {};
}

}  // namespace

void CosmologySettings::state_dark_energy(Cosmology& cosmology) const {
  if (dark_energy.empty()) return;
  if (dark_energy.size() > 2) io::refuse("--dark-energy is W0 or W0,WA, as in -0.9,0.1");
  cosmology.w0 = dark_energy[0];
  cosmology.wa = dark_energy.size() == 2 ? dark_energy[1] : 0;
  check_dark_energy(cosmology);
}

void settle_cosmology(SimulationSettings& settings, Snapshot const& snapshot,
                      Communicator const& ranks, std::string_view input_name) {
  if (auto const& stated = snapshot.cosmology) {
    settings.omega_matter = settings.omega_matter.value_or(stated->omega_matter);
    settings.omega_lambda = settings.omega_lambda.value_or(stated->omega_lambda);
    settings.omega_radiation = settings.omega_radiation.value_or(stated->omega_radiation);
    if (settings.dark_energy.empty() && stated->dark_energy_evolves()) {
      settings.dark_energy = {stated->w0, stated->wa};
    }
    if (!settings.hubble && stated->hubble_constant > 0) settings.hubble = stated->hubble_constant;
  }
  if (!settings.little_h) settings.little_h = snapshot.little_h;
  if (!settings.hubble) settings.hubble = hubble_from_units(settings, snapshot);

  // Only in Tipsy files is G = 1 the rule, so that the density gives H0.
  std::optional<double> const density = mean_density(settings, snapshot.particles, ranks);
  bool const density_tells = snapshot.format == "tipsy" && (density || settings.box.empty());
  std::vector<std::string_view> missing;
  if (settings.box.empty()) missing.emplace_back("--box");
  if (!settings.omega_matter) missing.emplace_back("--omega-matter");
  if (!settings.hubble && !density_tells) {
    missing.emplace_back(!snapshot.units_without_h ? "--units or --hubble"
                                                   : "--little-h or --hubble");
  }
  if (!missing.empty()) {
    io::refuse("a comoving run needs what {} does not state; give {}{}", input_name,
               fmt::join(missing, ", and "), units_that_fit(density, settings.omega_matter));
  }

  double const omega = *settings.omega_matter;
  double const g = *settings.gravitational_constant;
  if (omega <= 0) io::refuse("--omega-matter is {}; give a positive number", omega);
  settings.omega_radiation = settings.omega_radiation.value_or(0);
  settings.omega_lambda = settings.omega_lambda.value_or(1 - omega - *settings.omega_radiation);
  if (!settings.hubble) settings.hubble = std::sqrt(omega_of(*density, g, 1) / omega);
  if (density.value_or(0) == 0 || *settings.hubble <= 0) return;
  double const found = omega_of(*density, g, *settings.hubble);
  // A few light particles only trace the expansion.
  bool const are_tracers = found < 1e-4 * omega && units_that_fit(density, omega).empty() &&
                           ranks.sum(snapshot.particles.size()) <= 100;
  if (agree(found, omega) || are_tracers) return;
  io::refuse(
      "with G = {:.7g} and H0 = {:.7g}, the particles' density makes omega-matter {:.4g}, not "
      "{:.4g}; check --box, --units, --hubble and --omega-matter{}",
      g, *settings.hubble, found, omega, units_that_fit(density, omega));
}

}  // namespace infall::setup
