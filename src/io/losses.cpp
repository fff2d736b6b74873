#include "io/losses.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <limits>

#include "io/expansion.hpp"
#include "io/gadget/gadget.hpp"
#include "io/hdf5/starts.hpp"
#include "io/particles/type_rows.hpp"
#include "io/refuse.hpp"
#include "io/tipsy/layout.hpp"
#include "io/tipsy/tipsy.hpp"

namespace infall::io {
namespace {

using Lines = std::vector<std::string>;

bool is_held(Destination const& destination, ExtraField const& field) {
  if (is_table(destination.format)) return false;
  if (destination.format == OutputFormat::tipsy) return tipsy_holds(field);
  return !gadget_label(field, destination.format).empty();
}

/// Calls `visit(name, value)` for the values that a Tipsy or GADGET binary file may hold as floats.
template <class Visit>
void for_each_float(Destination const& destination, Snapshot const& snapshot, Visit visit) {
  Particles const& particles = snapshot.particles;
  bool const as_tipsy = destination.format == OutputFormat::tipsy;
  if (destination.double_precision && !as_tipsy) return;
  double const factor =
      velocity_factor(snapshot, as_tipsy ? VelocityConvention::tipsy : VelocityConvention::gadget);
  for (std::size_t row = 0; row < particles.size(); ++row) {
    visit("mass", particles.masses[row]);
    if (as_tipsy && !particles.softenings.empty()) {
      visit("softening", particles.softenings[row] * tipsy::eps_per_plummer_length);
    }
    if (destination.double_precision) continue;
    for (double const x : particles.positions[row]) visit("position", x);
    for (double const v : scaled_velocity(particles, row, factor)) visit("velocity", v);
  }
  for (ExtraField const& field : snapshot.fields) {
    if (!is_held(destination, field)) continue;
    for (std::size_t row = 0; row < field.rows(); ++row) visit(field.name, field.real(row));
  }
}

void add_binary_losses(Lines& lines, Destination const& destination, Snapshot const& snapshot,
                       Communicator const& ranks) {
  bool const as_tipsy = destination.format == OutputFormat::tipsy;
  Grouping const grouping = as_tipsy ? Grouping::tipsy : Grouping::gadget;
  TypeRows const given = count_types(snapshot.particles, Grouping::all, ranks);
  std::vector<std::size_t> changed;
  for (std::size_t type = 0; type < given.totals.size(); ++type) {
    if (given.totals[type] > 0 && stored_type(type, grouping) != type) changed.push_back(type);
  }
  if (!changed.empty()) {
    lines.push_back(fmt::format("type {}: those particles become type {}",
                                fmt::join(changed, " or "), as_tipsy ? "1 (dark)" : "5"));
  }
  if (!count_types(snapshot.particles, grouping, ranks).is_sorted) {
    lines.emplace_back("the order of the rows: they are grouped by type, and keep their ids");
  }
  std::vector<double> const exact_masses =
      as_tipsy ? std::vector<double>() : gadget_mass_table(snapshot.particles, ranks);
  bool is_rounded = false;
  for_each_float(destination, snapshot, [&](std::string_view name, double value) {
    // What was a float may be off by the rounding of a conversion there and back.
    if (is_rounded || std::abs(static_cast<float>(value) - value) <= 1e-14 * std::abs(value))
      return;
    is_rounded = name != "mass" || std::ranges::count(exact_masses, value) == 0;
  });
  if (ranks.any(is_rounded)) {
    lines.emplace_back(
        destination.double_precision
            ? "masses and other scalars in double precision: they are rounded to 7 digits"
            : "double precision without --double: values are rounded to 7 digits");
  }
  if (as_tipsy && snapshot.cosmological) {
    lines.emplace_back("that it is cosmological: its time is a and its velocities are dx/dt");
  }
  if (!as_tipsy && given.totals[0] > 0 &&
      find_scalar_field(snapshot.fields, 0, "InternalEnergy") == nullptr) {
    lines.emplace_back("gas without an internal energy: that is written as 0");
  }
}

}  // namespace

void check_ranges(Destination const& destination, Snapshot const& snapshot) {
  std::vector<std::uint64_t> const& ids = snapshot.particles.ids;
  if (destination.format == OutputFormat::npy && !ids.empty() &&
      std::ranges::count(destination.columns, Quantity::id) > 0 &&
      std::ranges::max(ids) > std::uint64_t{1} << 53) {
    refuse("an array of float64 cannot hold the id {}; write .csv or .hdf5", std::ranges::max(ids));
  }
  if (is_table(destination.format) || is_hdf5(destination.format)) return;
  // The header would pass for a whole description of the expansion.
  if (destination.format != OutputFormat::tipsy && snapshot.cosmological) {
    if (!snapshot.unsupported_physics.empty()) {
      refuse("GADGET binary cannot state {}; write .hdf5", snapshot.unsupported_physics);
    }
    if (snapshot.cosmology && snapshot.cosmology->dark_energy_evolves()) {
      refuse("GADGET binary cannot state dark energy that evolves; write .hdf5");
    }
  }
  for_each_float(destination, snapshot, [&](std::string_view name, double value) {
    using Limits = std::numeric_limits<float>;
    bool const vanishes = name == "mass" && value != 0 && value < Limits::min();
    if (!vanishes && !(std::isfinite(value) && std::abs(value) > Limits::max())) return;
    refuse("the {} {} does not fit the single precision of {}; write .hdf5, or change the units",
           name, value, destination.path.string());
  });
}

std::vector<std::string> losses(Destination const& destination, Snapshot const& snapshot,
                                Communicator const& ranks) {
  if (destination.format == OutputFormat::hdf5) return {};
  if (is_start(destination.format)) return start_losses(snapshot, destination.format, ranks);
  Particles const& particles = snapshot.particles;
  bool const as_table = is_table(destination.format);
  bool const as_tipsy = destination.format == OutputFormat::tipsy;
  bool const as_gadget = !as_table && !as_tipsy;
  auto const lacks = [&](Quantity quantity) {
    return as_table && std::ranges::count(destination.columns, quantity) == 0;
  };
  bool const is_typed =
      ranks.any(std::ranges::any_of(particles.types, [](int type) { return type != 1; }));
  bool const is_soft =
      ranks.any(std::ranges::any_of(particles.softenings, [](double eps) { return eps > 0; }));

  Lines absent;
  auto const add = [&](bool is_lost, std::string const& what) {
    if (is_lost && std::ranges::count(absent, what) == 0) absent.push_back(what);
  };
  add(has_own_ids(particles, ranks) && lacks(Quantity::id), "the ids");
  add(is_typed && lacks(Quantity::type), "the types");
  add(is_soft && (as_gadget || lacks(Quantity::eps)), "the softenings");
  add(is_soft && snapshot.kernel == Kernel::plummer, "the Plummer kernel");
  add(is_soft && !as_tipsy && snapshot.pair_softening == PairSoftening::mean,
      "the mean pair softening");
  add(as_table && snapshot.time != 0, fmt::format("the time ({})", snapshot.time));
  add(snapshot.gravitational_constant.value_or(1) != 1,
      fmt::format("G ({})", snapshot.gravitational_constant.value_or(1)));
  add(snapshot.units.has_value(), "the units");
  add(snapshot.box && !(as_gadget && is_cube(*snapshot.box)), "the box");
  add(snapshot.cosmological && snapshot.cosmology && !as_gadget, "the cosmology");
  add(!snapshot.max_physical_softening.empty() || snapshot.physical_softening_from,
      "the physical limit of the softenings");
  add(!snapshot.external_fields.empty(), "the external fields");
  add(!snapshot.unsupported_physics.empty(), snapshot.unsupported_physics);
  for (ExtraField const& field : snapshot.fields) add(!is_held(destination, field), field.name);

  Lines lines;
  if (!absent.empty()) lines.push_back(fmt::format("{}", fmt::join(absent, ", ")));
  if (!as_table) add_binary_losses(lines, destination, snapshot, ranks);
  if (as_gadget && snapshot.box && snapshot.periodic == true && !snapshot.cosmological) {
    lines.emplace_back("that the box is periodic");
  }
  if (as_table && snapshot.cosmological) {
    lines.emplace_back("that it is cosmological: its velocities are the peculiar ones, a dx/dt");
  }
  return lines;
}

}  // namespace infall::io
