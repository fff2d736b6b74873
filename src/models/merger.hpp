#pragma once

#include "models/galaxy.hpp"

namespace infall::models {

/// The orbit that two galaxies would have as point masses, in the units of the first.
struct Encounter {
  /// The second is the first with this share of its mass, at the same density.
  double mass_ratio = 1;
  double pericentre = 5;
  double eccentricity = 1;
  double separation = 30;
  /// About the x axis, in degrees. Discs that turn with the orbit make for long tails.
  std::array<double, 2> tilts{10, 40};
};

/// Two galaxies that approach each other in the xy plane, and will pass along the y axis: both
/// haloes, then both discs, then both bulges. The two have particles of about the same masses.
std::vector<Component> merger_components(Galaxy const& galaxy, Encounter const& encounter,
                                         std::uint64_t count);

}  // namespace infall::models
