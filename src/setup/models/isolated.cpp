#include "io/refuse.hpp"
#include "models/binaries.hpp"
#include "models/king.hpp"
#include "models/kroupa.hpp"
#include "models/model.hpp"
#include "setup/models/start.hpp"

namespace infall::setup {
namespace {

/// Also fills in the default axes.
std::optional<models::PrimordialBinaries> settled_binaries(IcSettings& settings) {
  if (!settings.binary_share) return {};
  // In Henon's units, a pair of average stars is bound by 3/2 kT at this distance.
  double const soft_axis = 2 / static_cast<double>(*settings.count);
  if (settings.binary_axes.empty()) settings.binary_axes = {1e-3 * soft_axis, soft_axis};
  if (settings.binary_axes.size() != 2) {
    io::refuse("--binary-axes needs two lengths, as in 1e-6,1e-3");
  }
  return models::PrimordialBinaries(*settings.binary_share, *settings.count,
                                    settings.binary_axes[0], settings.binary_axes[1]);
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

void add_king(io::Facts& facts, double w0) {
  models::KingSphere const sphere(w0);
  facts.emplace_back("w0", w0);
  facts.emplace_back("concentration", sphere.concentration());
  facts.emplace_back("core_radius", sphere.core_radius());
  facts.emplace_back("half_mass_radius", sphere.half_mass_radius());
  facts.emplace_back("tidal_radius", sphere.tidal_radius());
}

}  // namespace

Snapshot isolated_start(IcSettings& settings, Communicator const& ranks, io::Facts& facts) {
  models::Recipe const recipe{settings.model, *settings.count, *settings.seed,
                              settings.w0.value_or(models::Recipe{}.w0)};
  if (recipe.model == "king") {
    settings.w0 = recipe.w0;
    add_king(facts, recipe.w0);
  }
  std::optional<models::KroupaMasses> const masses = settled_masses(settings);
  std::optional<models::PrimordialBinaries> const binaries = settled_binaries(settings);
  // Rows are shared out in twos, so that no binary is split.
  Share const twos = io::own_share((recipe.count + 1) / 2, ranks);
  auto const row = [&](std::uint64_t two) { return std::min(2 * two, recipe.count); };
  Snapshot snapshot{.gravitational_constant = 1};
  ranks.together([&] {
    snapshot.particles = models::generate(recipe, row(twos.first), row(twos.first + twos.count));
  });
  if (masses) {
    facts.emplace_back("solar_masses",
                       masses->assign(snapshot.particles, recipe.seed, recipe.count));
  }
  if (binaries) {
    binaries->pair_up(snapshot.particles, recipe.seed);
    facts.emplace_back("binaries", binaries->count());
  }
  return snapshot;
}

}  // namespace infall::setup
