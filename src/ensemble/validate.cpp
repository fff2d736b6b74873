#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <infall/error.hpp>
#include <limits>

#include "core/option_range.hpp"
#include "ensemble/measures.hpp"
#include "ensemble/members.hpp"

namespace infall {
namespace {

bool all_finite(std::span<double const> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_columns(Systems const& systems) {
  if (systems.bodies < 2 || systems.bodies > Systems::max_bodies) {
    throw InputError(fmt::format("a system has {} bodies; an ensemble takes 2 to {} a system",
                                 systems.bodies, Systems::max_bodies));
  }
  if (systems.size() > std::numeric_limits<int>::max() / 2) {
    throw InputError("there are 2^30 or more systems on one rank; use more ranks");
  }
  auto const check = [&](char const* name, std::size_t size, int each, bool may_be_empty) {
    if (size == systems.size() * each || (size == 0 && may_be_empty)) return;
    throw InputError(fmt::format("there are {} {} for {} systems of {} bodies", size, name,
                                 systems.size(), systems.bodies));
  };
  check("masses", systems.masses.size(), systems.bodies, false);
  check("positions", systems.positions.size(), systems.bodies, false);
  check("velocities", systems.velocities.size(), systems.bodies, false);
  check("radii", systems.radii.size(), systems.bodies, true);
  check("ids", systems.ids.size(), 1, true);
  check("times", systems.times.size(), 1, true);
  check("statuses", systems.statuses.size(), 1, true);
}

/// Empty if the system can be integrated.
std::string fault_of(Systems const& systems, std::size_t row, bool merges) {
  if (!systems.times.empty() && !std::isfinite(systems.times[row])) return "its time is not finite";
  std::size_t const first = row * systems.bodies;
  auto const state_of = [&](std::size_t i) {
    return BodyState{systems.masses[i], systems.positions[i], systems.velocities[i]};
  };
  for (int body = 0; body < systems.bodies; ++body) {
    std::size_t const i = first + body;
    double const mass = systems.masses[i];
    double const radius = systems.radii.empty() ? 0 : systems.radii[i];
    if (!all_finite(systems.positions[i]) || !all_finite(systems.velocities[i]) ||
        !std::isfinite(mass + radius)) {
      return fmt::format("body {} has a value that is not finite", body);
    }
    if (mass < 0 || radius < 0) return fmt::format("body {} has a negative mass or radius", body);
    if (body == 0 && mass == 0) return "body 0 has no mass; put the star first";
    for (int other = 0; other < body; ++other) {
      if (systems.positions[first + other] != systems.positions[i]) continue;
      bool const have_merged = ensemble::have_merged(state_of(first + other), state_of(i));
      if (have_merged && merges) continue;
      return fmt::format("bodies {} and {} are at the same place; move one{}", other, body,
                         have_merged ? ", or give --on-collision merge if they have merged" : "");
    }
  }
  return "";
}

}  // namespace

void validate(EnsembleOptions const& options) {
  using enum EnsembleIntegrator;
  require_positive("--dt", options.time_step);
  require_not_negative("--dt-min", options.min_time_step);
  require_positive("--eta", options.eta);
  require_positive("--tolerance", options.tolerance);
  if (!(options.max_energy_error > 0)) throw InputError("--max-energy-error must be positive");
  require_positive("-G", options.gravitational_constant);
  require_positive("--speed-of-light", options.speed_of_light);
  require_positive("--escape-radius", options.escape_radius);
  require_positive("--hill-radii", options.hill_radii);
  require_not_negative("--collision-distance", options.collision_distance);
  require_positive("--snapshot-every", options.snapshot_interval);
  EnsembleIntegrator const method = options.integrator;
  if (options.eta && method != hermite_adaptive && method != verlet) {
    throw InputError("--eta is for --integrator hermite-adaptive and verlet");
  }
  if (options.eta > 0.5) throw InputError("--eta is over 0.5, which resolves no orbit; try 0.005");
  if (options.min_time_step > 0 && method != hermite_adaptive && method != rkck && !options.eta) {
    throw InputError(
        "--dt-min is for an adaptive step: hermite-adaptive, rkck, or verlet with --eta");
  }
  if (options.min_time_step > options.time_step.value_or(HUGE_VAL)) {
    throw InputError("--dt-min is more than --dt, which is the longest step");
  }
  if (options.tolerance < 1e-17) {
    throw InputError(
        "--tolerance is under 1e-17, far below rounding; give the square root of Swarm-NG's "
        "error_tolerance");
  }
  if (method == regularised && options.speed_of_light) {
    throw InputError("--integrator regularised is Newtonian; for --speed-of-light, give another");
  }
  if (options.gauss_stages < 1 || options.gauss_stages > 6) {
    throw InputError(fmt::format("--stages is {}; give 1 to 6", options.gauss_stages));
  }
  for (auto const& [option, response] : {std::pair("--on-ejection", options.on_ejection),
                                         std::pair("--on-encounter", options.on_encounter),
                                         std::pair("--on-crossing", options.on_crossing)}) {
    if (response != Response::merge) continue;
    throw InputError(fmt::format("{} is merge, which is only for --on-collision", option));
  }
  if (!all_finite(options.radial_velocity_times)) {
    throw InputError("a time of --rv-times is not finite");
  }
}

void ensemble::validate(Systems const& systems, std::uint64_t first_row,
                        EnsembleOptions const& options) {
  check_columns(systems);
  for (std::size_t row = 0; row < systems.size(); ++row) {
    if (!systems.statuses.empty() && systems.statuses[row] != SystemStatus::active) continue;
    std::string const fault = fault_of(systems, row, options.on_collision == Response::merge);
    if (fault.empty()) continue;
    throw InputError(fmt::format("system {}: {}",
                                 systems.ids.empty() ? first_row + row : systems.ids[row], fault));
  }
}

}  // namespace infall
