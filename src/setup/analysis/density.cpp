#include "setup/analysis/density.hpp"

#include <algorithm>
#include <cmath>

#include "io/refuse.hpp"
#include "setup/values/in_force.hpp"

namespace infall::setup {

analysis::Smoothing smoothing_of(DensitySettings const& settings) {
  analysis::Smoothing smoothing{.radius = settings.smoothing_radius};
  smoothing.neighbours = checked_neighbours(settings.neighbours).value_or(smoothing.neighbours);
  if (smoothing.radius && settings.neighbours)
    io::refuse("give --radius or --neighbours, not both");
  if (smoothing.radius && *smoothing.radius <= 0) io::refuse("--radius must be positive");
  return smoothing;
}

analysis::Densities densities_of(Snapshot snapshot, DensitySettings const& given,
                                 Communicator const& ranks, Notes& notes) {
  DensitySettings const settings = with_numbers(given, units_in_force({}, {}, snapshot));
  analysis::Smoothing const smoothing = smoothing_of(settings);
  settle_analysis_box(snapshot, settings, notes);
  snapshot.particles.velocities = {};
  analysis::Matter const matter(std::exchange(snapshot.particles, {}), ranks);
  analysis::Densities densities = analysis::smoothed_densities(matter, snapshot.box, smoothing);
  auto const radii = io::extent_of(densities.radii, ranks);
  if (snapshot.box && radii && 2 * radii->most > std::ranges::min(*snapshot.box)) {
    io::refuse("a kernel of radius {:.6g} reaches past half of the box; give a lower {}",
               radii->most, smoothing.radius ? "--radius" : "--neighbours");
  }
  if (auto const infinite = ranks.sum(std::ranges::count(densities.values, HUGE_VAL));
      infinite > 0) {
    notes.add(
        "note: {} particles lie in heaps with an infinite density; --radius gives a finite one",
        infinite);
  }
  return densities;
}

}  // namespace infall::setup
