#pragma once

#include "models/merger.hpp"
#include "setup/settings.hpp"

// From the options of galaxies and mergers to their models.
namespace infall::setup {

/// What a model's length and mass of 1 are, in the units of the particles.
struct ModelUnits {
  double length = 1;
  double mass = 1;
};

struct SizedGalaxy {
  models::Galaxy galaxy;
  ModelUnits units;
};

inline bool names_parts(ModelSettings const& settings) {
  return !settings.disc.empty() || !settings.bulge.empty() || !settings.halo.empty();
}

/// What is not given is in proportion to the disc, and that is about the Milky Way's.
SizedGalaxy galaxy_of(IcSettings const& settings, UnitsInForce const& units);

/// Without its lengths, which depend on the model's size.
models::Encounter encounter_of(ModelSettings const& settings);
/// `length` is the model's unit.
void settle_orbit(models::Encounter& encounter, ModelSettings const& settings, double length);

}  // namespace infall::setup
