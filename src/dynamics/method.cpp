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
  bool is_softened = false;  ///< Whether any particle is.
  bool has_point_masses = false;

  void include(Population const& other) {
    mass += other.mass;
    heaviest = std::max(heaviest, other.heaviest);
    lightest = std::min(lightest, other.lightest);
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
    own.include({mass, mass, mass, is_softened, !is_softened});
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

}  // namespace

SimulationOptions with_method_chosen(SimulationOptions options, Particles const& share,
                                     Communicator const& ranks) {
  Place const place = place_of(share.size(), ranks);
  ranks.together([&] { validate(share, place.first); });
  Population const all = population_of(share, options.gravity, ranks);
  bool const is_planetary = has_dominant_mass(all, options);
  if (options.integrator == Integrator::automatic) {
    Integrator const collisional = is_planetary ? Integrator::hermite6 : Integrator::hermite4;
    bool const needs_leapfrog = all.is_softened || options.stepping != Stepping::automatic ||
                                !obstacle_to(collisional, options).empty();
    options.integrator = needs_leapfrog ? Integrator::leapfrog : collisional;
  }
  if (options.integrator != Integrator::leapfrog) {
    if (is_planetary && !options.eta && options.integrator != Integrator::hybrid) {
      options.eta = options.integrator == Integrator::hermite6 ? 0.05 : 2e-4;
    }
  } else if (options.stepping == Stepping::automatic) {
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
