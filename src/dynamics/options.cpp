#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <infall/simulation.hpp>

#include "core/option_range.hpp"
#include "dynamics/background.hpp"
#include "dynamics/fields/kinds.hpp"
#include "dynamics/integrators.hpp"

namespace infall {
namespace {

void check_cosmology(Cosmology const& cosmology, double start) {
  require_positive("--hubble", cosmology.hubble_constant);
  require_positive("--omega-matter", cosmology.omega_matter);
  require_not_negative("--omega-radiation", cosmology.omega_radiation);
  check_dark_energy(cosmology);
  if (start <= 0) {
    throw InputError(fmt::format(
        "a comoving run cannot start at an expansion factor of {}; give one with --t-start",
        start));
  }
  hubble_rate(cosmology, start);
}

void check_field_function(SimulationOptions const& options) {
  if (options.cosmology || options.gravity.box) {
    throw InputError("a field function cannot be used with --box or --comoving");
  }
  if (!options.time_step) throw InputError("with a field function, give the time step, --dt");
}

}  // namespace

IntegratorEntry const& entry_of(Integrator integrator) {
  auto const* const entry =
      std::ranges::find(integrators, integrator, &IntegratorEntry::integrator);
  if (entry == integrators.end()) throw InputError("there is no such --integrator");
  return *entry;
}

std::string obstacle_to(Integrator integrator, SimulationOptions const& options) {
  std::string obstacle;
  auto const require = [&](bool is_given, char const* name, bool IntegratorEntry::* ability) {
    if (!obstacle.empty() || !is_given || entry_of(integrator).*ability) return;
    obstacle = fmt::format("{} needs --integrator {}", name,
                           std::ranges::find(integrators, true, ability)->name);
  };
  SolverOptions const& gravity = options.gravity;
  bool const is_direct = gravity.method == Method::automatic || gravity.method == Method::direct;
  require(options.cosmology.has_value(), "--comoving", &IntegratorEntry::can_comove);
  require(gravity.box.has_value(), "--box", &IntegratorEntry::takes_box);
  require(gravity.theta.has_value(), "--theta", &IntegratorEntry::uses_solver);
  require(gravity.order.has_value(), "--order", &IntegratorEntry::uses_solver);
  require(!is_direct, "a --method other than direct", &IntegratorEntry::uses_solver);
  return obstacle;
}

void validate(SimulationOptions const& options) {
  validate(options.gravity);
  if (options.time_step && !(std::isfinite(*options.time_step) && *options.time_step > 0)) {
    throw InputError("--dt must be a positive number, whichever way time runs");
  }
  if (!std::isfinite(options.start_time)) throw InputError("the start time is not finite");
  require_positive("--eta", options.eta);
  require_positive("--escape-radius", options.escape_radius);
  require_positive("the expansion factor of --physical-softening", options.physical_softening_from);
  check_fields(options.external_fields);
  require_positive("--max-energy-error", options.max_energy_error);
  for (auto const& limit : options.max_physical_softening) {
    require_positive("--max-physical-softening", limit.second);
    if (limit.first < 0 || limit.first > 255) {
      throw InputError("--max-physical-softening needs types from 0 to 255");
    }
  }
  if (options.integrator != Integrator::automatic) {
    std::string const obstacle = obstacle_to(options.integrator, options);
    if (!obstacle.empty()) throw InputError(obstacle);
  }
  if (options.field_function) check_field_function(options);

  if (options.cosmology) {
    check_cosmology(*options.cosmology, options.start_time);
  } else if (options.physical_softening_from) {
    throw InputError("--physical-softening needs --comoving");
  } else if (!options.max_physical_softening.empty()) {
    throw InputError("--max-physical-softening needs --comoving");
  }
  if ((options.cosmology || options.gravity.box) &&
      (options.escape_radius || !options.external_fields.empty())) {
    throw InputError(fmt::format("{} cannot be used with {}; remove one or the other",
                                 options.escape_radius ? "--escape-radius" : "--external",
                                 options.cosmology ? "--comoving" : "--box"));
  }
}

}  // namespace infall
