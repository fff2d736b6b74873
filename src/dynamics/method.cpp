#include "dynamics/method.hpp"

#include <algorithm>
#include <cmath>

#include "core/arrays/validate.hpp"
#include "core/ranks/place.hpp"
#include "dynamics/integrators.hpp"
#include "gravity/options.hpp"

namespace infall {
namespace {

struct Population {
  double mass = 0;
  double heaviest = 0;
  double lightest = HUGE_VAL;
  std::uint64_t with_mass = 0;
  bool is_softened = false;  ///< Whether any particle is.
  bool has_point_masses = false;

  void include(Population const& other) {
    mass += other.mass;
    heaviest = std::max(heaviest, other.heaviest);
    lightest = std::min(lightest, other.lightest);
    with_mass += other.with_mass;
    is_softened = is_softened || other.is_softened;
    has_point_masses = has_point_masses || other.has_point_masses;
  }
};

Population population_of(Particles const& share, SolverOptions const& options,
                         Communicator const& ranks) {
  Population own;
  for (std::size_t row = 0; row < share.size(); ++row) {
    double const mass = share.masses[row];
    bool const is_softened = softening_in_force(share, options, row) > 0;
    own.include({mass, mass, mass, mass > 0 ? 1U : 0U, is_softened, !is_softened});
  }
  return ranks.combine(own);
}

/// Orbits about a dominant mass are regular, so their phases must hold for many turns. A cluster's
/// are chaotic, and need only keep their energy.
bool has_dominant_mass(Population const& all, SimulationOptions const& options) {
  return 4 * all.heaviest >= all.mass ||
         std::ranges::any_of(options.external_fields, [&](ExternalField const& field) {
           return field.profile == Profile::point_mass && field.mass >= all.mass;
         });
}

/// The hybrid is several times faster than direct sums from `many_stars` on. But all its stars
/// share the soft step, which a heavy one shortens, and it takes more stars to make up for that.
Integrator integrator_for_cluster(Population const& all, SimulationOptions const& options) {
  constexpr double many_stars = 8192;
  auto const stars = static_cast<double>(all.with_mass);
  double const most_share = 0.004 * stars / many_stars;
  bool const suits_hybrid = stars >= many_stars && all.heaviest < most_share * all.mass &&
                            options.gravity.method != Method::direct;
  return suits_hybrid ? Integrator::hybrid : Integrator::hermite4;
}

}  // namespace

SimulationOptions with_method_chosen(SimulationOptions options, Particles const& share,
                                     Communicator const& ranks) {
  Place const place = place_of(share.size(), ranks);
  ranks.together([&] { validate(share, place.first); });
  Population const all = population_of(share, options.gravity, ranks);
  bool const is_planetary = has_dominant_mass(all, options);
  if (options.integrator == Integrator::automatic) {
    Integrator const collisional =
        is_planetary ? Integrator::hermite6 : integrator_for_cluster(all, options);
    bool const needs_leapfrog = all.is_softened || options.stepping != Stepping::automatic ||
                                options.field_function ||
                                !obstacle_to(Integrator::hermite4, options).empty();
    options.integrator = needs_leapfrog ? Integrator::leapfrog : collisional;
  }
  if (is_planetary && !options.eta) options.eta = entry_of(options.integrator).planets_eta;
  if (options.integrator == Integrator::leapfrog && options.stepping == Stepping::automatic) {
    // Most of a comoving particle's acceleration is that of the flow about it.
    Stepping const softened = options.cosmology ? Stepping::tidal : Stepping::acceleration;
    options.stepping = all.is_softened ? softened : Stepping::dynamical;
  }
  return options;
}

bool does_energy_see_all(SimulationOptions const& options, Particles const& share,
                         Communicator const& ranks) {
  if (options.stepping != Stepping::acceleration) return false;
  if (options.cosmology || options.field_function || !options.external_fields.empty()) return false;
  // The orbits of a few bodies must keep their phases too, which the energy does not show.
  if (place_of(share.size(), ranks).total < 1000) return false;
  Population const all = population_of(share, options.gravity, ranks);
  return !all.has_point_masses && 100 * all.lightest > all.heaviest;
}

}  // namespace infall
