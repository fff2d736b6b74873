#pragma once

#include <array>
#include <cstdint>
#include <infall/particles.hpp>
#include <string_view>

#include "models/merger.hpp"

// Initial conditions, with G = 1. docs/commands.md gives their parameters.
namespace infall::models {

inline constexpr std::array<std::string_view, 7> model_names{
    "plummer", "hernquist", "king", "uniform", "nfw", "galaxy", "merger"};

struct Recipe {
  std::string_view model;
  std::uint64_t count = 0;
  std::uint64_t seed = 1;
  double w0 = 6;  ///< For `king`.
  /// For `nfw`, whose scale radius and mass within this many of those are 1.
  double concentration = 10;
  double softening = 0;  ///< Likewise: that with which it is in equilibrium.
  Galaxy galaxy{};       ///< For `galaxy` and `merger`.
  Encounter encounter{};
};

/// Of the smooth model. A merger has the radius of its first galaxy.
struct ModelSize {
  double mass;
  double half_mass_radius;
};
ModelSize size_of(Recipe const& recipe);

/// The particles from `first` up to `last`, with their indices as ids. A particle does not depend
/// on the range that it is made in, so nothing is recentred.
Particles generate(Recipe const& recipe, std::uint64_t first, std::uint64_t last);

inline Particles generate(Recipe const& recipe) { return generate(recipe, 0, recipe.count); }

}  // namespace infall::models
