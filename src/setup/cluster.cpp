#include "setup/cluster.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/shape.hpp"
#include "dynamics/integrators.hpp"
#include "io/refuse.hpp"
#include "setup/gravity.hpp"

namespace infall::setup {
namespace {

/// A core is measured from each star's neighbours, which says little of fewer stars.
constexpr std::uint64_t least_stars = 100;

bool is_softened(RunSettings const& settings, Particles const& share, Communicator const& ranks) {
  auto const is_positive = [](double length) { return length > 0; };
  if (std::ranges::any_of(settings.type_softening, is_positive,
                          [](auto const& entry) { return entry.second; })) {
    return true;
  }
  if (settings.softening) return *settings.softening > 0;
  return ranks.any(std::ranges::any_of(share.softenings, is_positive));
}

/// A collisionless run takes so few steps that the search for neighbours would slow it.
bool is_collisional(RunSettings const& settings, Particles const& share,
                    Communicator const& ranks) {
  return (settings.integrator && !entry_of(*settings.integrator).uses_solver) ||
         !is_softened(settings, share, ranks);
}

}  // namespace

void settle_structure(RunSettings& settings, Particles const& share, Communicator const& ranks) {
  bool const is_isolated = !settings.is_comoving() && !box_of(settings.box);
  if (settings.structure_every) {
    if (*settings.structure_every < 0) io::refuse("--structure-every must be positive, or 0");
    if (*settings.structure_every > 0 && !is_isolated) {
      io::refuse("--structure-every is for an isolated system, not a periodic or comoving one");
    }
    return;
  }
  if (!is_isolated || ranks.sum<std::uint64_t>(share.size()) < least_stars) return;
  if (!is_collisional(settings, share, ranks)) return;
  double const mass = ranks.sum(std::reduce(share.masses.begin(), share.masses.end()));
  // A star with its planets has no core.
  auto const dominates = [&](double own) { return 2 * own >= mass; };
  if (ranks.any(std::ranges::any_of(share.masses, dominates))) return;
  double const radius =
      analysis::measure_shape(share, ranks).value_or(analysis::Shape{}).half_mass_radius;
  double const dynamical_time =
      radius * std::sqrt(radius / (settings.gravitational_constant.value_or(1) * mass));
  // A power of two, which is 1 in Henon's units.
  if (std::isnormal(dynamical_time)) {
    settings.structure_every = std::ldexp(2.0, std::ilogb(dynamical_time));
  }
}

analysis::Structure structure_of(Snapshot snapshot, BinariesSettings settings, Notes& notes) {
  if (snapshot.cosmological || snapshot.periodic.value_or(false)) {
    io::refuse("{} is periodic or cosmological; radii and binaries are for an isolated system",
               settings.input.empty() ? "the snapshot" : settings.input);
  }
  snapshot.box.reset();
  settle_gravity(settings, snapshot, {}, notes);
  if (snapshot.particles.velocities.empty()) {
    notes.add("note: there are no velocities, so all stars are taken to be at rest");
  }
  return analysis::measure_structure(std::move(snapshot.particles),
                                     solver_options(settings).gravitational_constant);
}

}  // namespace infall::setup
