#include "setup/gravity.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ranks/communicator.hpp"
#include "io/names.hpp"
#include "io/refuse.hpp"
#include "setup/units.hpp"
#include "setup/values/in_force.hpp"

namespace infall::setup {
namespace {

/// On any rank.
bool has_type(Particles const& share, int type, Communicator const& ranks) {
  bool is_here = false;
  for (std::size_t row = 0; row < share.size() && !is_here; ++row)
    is_here = share.type(row) == type;
  return ranks.any(is_here);
}

void note_assumptions(GravitySettings const& settings, Snapshot const& snapshot,
                      Communicator const& ranks, Notes& notes) {
  if (std::optional<Vector3> const box = box_of(settings.box);
      snapshot.box && snapshot.box != box) {
    notes.add("note: the file states a box of {}, which is not used: {}",
              fmt::join(*snapshot.box, " x "),
              settings.box.empty() ? "boundaries are open without --box" : "--box takes its place");
  }
  if (has_type(snapshot.particles, 0, ranks)) notes.add("note: gas is treated as collisionless");
  bool const gadget = snapshot.format == "gadget" || snapshot.format == "hdf5";
  if (gadget && settings.units.empty() && !settings.gravitational_constant &&
      !snapshot.gravitational_constant) {
    notes.add(
        "note: the file has no units, so G is 1; for kpc, 1e10 Msun and km/s give -G 43007.1 or "
        "--units gadget");
  }
  if (settings.theta && settings.accuracy) notes.add("note: --theta takes the place of --accuracy");
  for (auto const& entry : settings.type_softening) {
    if (has_type(snapshot.particles, entry.first, ranks)) continue;
    notes.add("note: --type-softening names type {}, but no particle has it", entry.first);
  }
}

}  // namespace

void apply_physical_softening(Snapshot& snapshot) {
  Particles& particles = snapshot.particles;
  double const share = snapshot.physical_softening_from.value_or(HUGE_VAL) / snapshot.time;
  for (std::size_t row = 0; row < particles.softenings.size(); ++row) {
    double& length = particles.softenings[row];
    length *= std::min(share, 1.0);
    auto const limit = snapshot.max_physical_softening.find(particles.type(row));
    if (limit != snapshot.max_physical_softening.end()) {
      length = std::min(length, limit->second / snapshot.time);
    }
  }
  snapshot.physical_softening_from.reset();
  snapshot.max_physical_softening.clear();
}

std::optional<Vector3> box_of(std::vector<double> const& sides) {
  if (sides.empty() || sides == std::vector{0.0} || sides == std::vector{0.0, 0.0, 0.0})
    return std::nullopt;
  if ((sides.size() != 1 && sides.size() != 3) || std::ranges::min(sides) <= 0) {
    io::refuse("--box is {}; give one positive length or three, as in 100 or 100,100,50",
               fmt::join(sides, ","));
  }
  return Vector3{sides.front(), sides[sides.size() / 2], sides.back()};
}

std::vector<double> sides_of(Vector3 const& box) {
  auto const [x, y, z] = box;
  return x == y && x == z ? std::vector{x} : std::vector{x, y, z};
}

SolverOptions solver_options(GravitySettings const& settings) {
  SolverOptions options;
  options.accuracy = settings.accuracy.value_or(options.accuracy);
  options.method = settings.method.value_or(options.method);
  options.theta = settings.theta;
  if (settings.order) {
    options.order = std::min<std::uint64_t>(*settings.order, std::numeric_limits<int>::max());
  }
  options.precision = settings.precision.value_or(options.precision);
  options.kernel = settings.kernel.value_or(options.kernel);
  options.softening = settings.softening;
  options.type_softening = settings.type_softening;
  options.pair_softening = settings.pair_softening.value_or(options.pair_softening);
  options.gravitational_constant =
      settings.gravitational_constant.value_or(options.gravitational_constant);
  options.box = box_of(settings.box);
  options.curve = settings.curve.value_or(options.curve);
  validate(options);
  return options;
}

void check_gravity(GravitySettings const& settings) {
  solver_options(settings);
  if (!settings.units.empty()) units_called(settings.units);
}

void settle_gravity(GravitySettings& settings, Snapshot const& snapshot, Communicator const& ranks,
                    Notes& notes) {
  settle_values(options_of(settings), units_in_force(settings, snapshot));
  if (auto const box = solver_options_for(snapshot).box; box && settings.box.empty()) {
    settings.box = sides_of(*box);
  }
  SolverOptions const asked = solver_options(settings);
  note_assumptions(settings, snapshot, ranks, notes);

  double stated_constant = snapshot.gravitational_constant.value_or(asked.gravitational_constant);
  if (!settings.units.empty()) {
    stated_constant = units_called(settings.units).gravitational_constant;
  } else if (snapshot.units) {
    settings.units = text_of(*snapshot.units);
  }
  settings.gravitational_constant = settings.gravitational_constant.value_or(stated_constant);
  settings.accuracy = settings.theta ? std::nullopt : std::optional(asked.accuracy);
  settings.method = asked.method;
  settings.precision = asked.precision;
  if (!settings.kernel) settings.kernel = snapshot.kernel.value_or(asked.kernel);
  if (!settings.pair_softening) {
    settings.pair_softening = snapshot.pair_softening.value_or(asked.pair_softening);
  }
}

SolverOptions plan_solver(GravitySettings& settings, Snapshot& snapshot, Communicator const& ranks,
                          Notes& notes) {
  settle_gravity(settings, snapshot, ranks, notes);
  if (snapshot.cosmological) {
    if (settings.box.empty() && snapshot.periodic != false) {
      io::refuse("the input is cosmological, but states no box; give --box, or --box 0 for none");
    }
    apply_physical_softening(snapshot);
    notes.add("note: the forces are those of the comoving positions, with no factor of a");
  }
  if (!snapshot.external_fields.empty()) {
    notes.add("note: the forces are of self-gravity alone, without the file's external fields");
  }
  return solver_options(settings);
}

void restate_units(Snapshot& snapshot, GravitySettings const& settings) {
  if (!settings.units.empty()) {
    NamedUnits const units = units_called(settings.units);
    snapshot.units = units.in_cgs;
    snapshot.units_without_h = false;
    snapshot.gravitational_constant = units.gravitational_constant;
  }
  if (settings.gravitational_constant)
    snapshot.gravitational_constant = settings.gravitational_constant;
}

void state_gravity(Snapshot& snapshot, GravitySettings const& settings) {
  SolverOptions const gravity = solver_options(settings);
  snapshot.gravitational_constant = gravity.gravitational_constant;
  snapshot.kernel = gravity.kernel;
  snapshot.pair_softening = gravity.pair_softening;
  snapshot.box = gravity.box;
  snapshot.periodic = gravity.box.has_value();
  snapshot.units = settings.units.empty() ? std::nullopt : units_called(settings.units).in_cgs;
}

}  // namespace infall::setup
