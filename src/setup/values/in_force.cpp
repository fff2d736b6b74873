#include "setup/values/in_force.hpp"

#include "io/units.hpp"
#include "setup/units.hpp"

namespace infall::setup {

UnitsInForce units_in_force(std::string_view units, std::optional<double> gravitational_constant,
                            Snapshot const& snapshot) {
  UnitsInForce found{snapshot.units, snapshot.gravitational_constant.value_or(1),
                     snapshot.cosmological && !snapshot.units_without_h, snapshot.little_h,
                     snapshot.cosmological};
  if (!units.empty()) {
    NamedUnits const named = units_called(units);
    found.system = named.in_cgs;
    found.gravitational_constant = named.gravitational_constant;
    found.are_over_h = snapshot.cosmological;
  }
  found.gravitational_constant = gravitational_constant.value_or(found.gravitational_constant);
  return found;
}

UnitsInForce units_in_force(GravitySettings const& settings, Snapshot const& snapshot) {
  return units_in_force(settings.units, settings.gravitational_constant, snapshot);
}

UnitsInForce units_in_force(SimulationSettings const& settings, Snapshot const& snapshot) {
  UnitsInForce found = units_in_force(settings.units, settings.gravitational_constant, snapshot);
  found.times_are_expansion =
      settings.comoving.value_or(snapshot.cosmological || settings.names_cosmology());
  if (settings.little_h) found.little_h = settings.little_h;
  if (!found.times_are_expansion || !found.system) return found;
  found.are_over_h =
      settings.hubble
          ? std::abs(*settings.hubble / io::hubble_constant_in(*found.system) - 1) <= 1e-3
          : !settings.units.empty() || !snapshot.units_without_h;
  return found;
}

void settle_values(Options const& options, UnitsInForce const& units) {
  for (Option const& option : options) option.settle(units);
}

}  // namespace infall::setup
