#pragma once

// Turns the values that were given with units into numbers, once the particles' units are known.

#include <infall/snapshot.hpp>

#include "setup/settings.hpp"

namespace infall::setup {

/// Those of --units and -G, or else the snapshot's.
UnitsInForce units_in_force(std::string_view units, std::optional<double> gravitational_constant,
                            Snapshot const& snapshot);
UnitsInForce units_in_force(GravitySettings const& settings, Snapshot const& snapshot);
/// For times too. Without a snapshot, the settings must be settled.
UnitsInForce units_in_force(SimulationSettings const& settings, Snapshot const& snapshot = {});

void settle_values(Options const& options, UnitsInForce const& units);

/// The settings, with the values of all their options as numbers.
template <class Settings>
Settings with_numbers(Settings settings, UnitsInForce const& units) {
  settle_values(options_of(settings), units);
  return settings;
}

}  // namespace infall::setup
