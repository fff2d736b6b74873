#include "io/hdf5/starts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>
#include <memory>

#include "io/hdf5/hdf5.hpp"
#include "io/particles/edit.hpp"
#include "io/particles/type_rows.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

/// A field of gas that SWIFT requires, by its names in starts and in SWIFT's snapshots.
struct RequiredGasField {
  char const* name;
  char const* in_snapshots;
};
constexpr RequiredGasField internal_energy{"InternalEnergy", "InternalEnergies"};
constexpr RequiredGasField smoothing_length{"SmoothingLength", "SmoothingLengths"};

struct StartChanges {
  /// Of a cube that is put around an open system, with the old origin at its centre.
  std::optional<double> new_side{};
  bool raises_ids = false;
  std::map<std::size_t, std::uint8_t> new_types{};
  bool has_gas = false;
};

/// SWIFT's type 2 is the background of a zoom, its 3 a sink and its 6 a neutrino.
std::uint8_t start_type(std::size_t type, OutputFormat format, bool is_cosmological) {
  if (format == OutputFormat::arepo)
    return static_cast<std::uint8_t>(std::min<std::size_t>(type, 5));
  if (type == 2 || type == 3) return is_cosmological ? 2 : 1;
  return type <= 5 ? static_cast<std::uint8_t>(type) : 1;
}

std::optional<double> new_side_for(Snapshot const& snapshot, Communicator const& ranks) {
  if (snapshot.box && snapshot.periodic.value_or(snapshot.cosmological)) return std::nullopt;
  bool is_outside = !snapshot.box;
  double farthest = 0;
  for (Vector3 const& position : snapshot.particles.positions) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      farthest = std::max(farthest, std::abs(position[axis]));
      is_outside = is_outside || position[axis] < 0 || position[axis] >= (*snapshot.box)[axis];
    }
  }
  if (!ranks.any(is_outside)) return std::nullopt;
  // SWIFT removes what leaves an open box, so there is room to spare.
  farthest = std::ranges::max(ranks.gather(farthest));
  return farthest > 0 ? std::exp2(std::ceil(std::log2(4 * farthest))) : 1;
}

StartChanges plan_start(Snapshot const& snapshot, OutputFormat format, Communicator const& ranks) {
  bool const for_swift = format == OutputFormat::swift;
  if (snapshot.cosmological && !snapshot.box) {
    refuse("a cosmological start needs its periodic box; give --box");
  }
  if (for_swift && snapshot.cosmological &&
      !(snapshot.units && (snapshot.little_h || snapshot.units_without_h))) {
    refuse("a cosmological start for SWIFT needs units and h; give --units and --little-h");
  }
  Particles const& particles = snapshot.particles;
  auto const ids = extent_of(particles.ids, ranks);
  if (ids && ids->most >= std::numeric_limits<std::int64_t>::max()) {
    refuse("the id {} is too large for {}; number the particles again", ids->most, name_of(format));
  }
  TypeRows const rows = count_types(particles, Grouping::all, ranks);
  StartChanges changes{.new_side = new_side_for(snapshot, ranks),
                       .raises_ids = !ids || ids->least == 0,
                       .has_gas = rows.totals[0] > 0};
  for (std::size_t type = 0; type < rows.totals.size(); ++type) {
    std::uint8_t const stored = start_type(type, format, snapshot.cosmological);
    if (rows.totals[type] > 0 && stored != type) changes.new_types[type] = stored;
  }
  return changes;
}

ExtraField const* find_gas_field(Snapshot const& snapshot, RequiredGasField const& required) {
  ExtraField const* const field = find_scalar_field(snapshot.fields, 0, required.name);
  return field != nullptr ? field : find_scalar_field(snapshot.fields, 0, required.in_snapshots);
}

void require_gas_field(Snapshot& start, RequiredGasField const& required, double fallback) {
  ExtraField field{required.name, 0, NumberKind::float64};
  if (ExtraField const* const found = find_gas_field(start, required)) {
    if (found->name == required.name) return;
    field = *found;
    field.name = required.name;
  } else {
    for (auto rows = std::ranges::count(start.particles.types, 0); rows > 0; --rows) {
      field.append(fallback);
    }
  }
  start.fields.push_back(std::move(field));
}

/// A field needs a row for each particle of its type, so those of types that merge are dropped.
bool loses_field(ExtraField const& field, StartChanges const& changes) {
  return std::ranges::any_of(changes.new_types, [&](auto const& change) {
    return change.first == field.type || change.second == field.type;
  });
}

Snapshot as_start(Snapshot start, OutputFormat format, Communicator const& ranks) {
  StartChanges const changes = plan_start(start, format, ranks);
  make_explicit(start, ranks);
  Particles& particles = start.particles;
  if (changes.new_side) {
    double const side = *changes.new_side;
    start.box = {side, side, side};
    start.periodic = false;
    translate(particles.positions, {side / 2, side / 2, side / 2});
    for (ExternalField& field : start.external_fields) {
      for (double& x : field.centre) x += side / 2;
    }
  }
  for (std::uint64_t& id : particles.ids) id += changes.raises_ids ? 1 : 0;
  for (std::uint8_t& type : particles.types) type = start_type(type, format, start.cosmological);
  std::erase_if(start.fields, [&](ExtraField const& field) { return loses_field(field, changes); });
  if (format == OutputFormat::swift && changes.has_gas) {
    auto const [x, y, z] = start.box.value_or(Vector3{});
    auto const count = static_cast<double>(place_of(particles.size(), ranks).total);
    require_gas_field(start, internal_energy, 0);
    // Only a first guess, which SWIFT refines.
    require_gas_field(start, smoothing_length, std::cbrt(x * y * z / count));
  }
  return start;
}

}  // namespace

std::vector<std::string> start_losses(Snapshot const& snapshot, OutputFormat format,
                                      Communicator const& ranks) {
  StartChanges const changes = plan_start(snapshot, format, ranks);
  std::vector<std::string> lines;
  if (changes.new_side) {
    lines.push_back(fmt::format(
        "particles outside a box: they are moved by {} along each axis, into one of side {}",
        *changes.new_side / 2, *changes.new_side));
  }
  if (format == OutputFormat::arepo && snapshot.cosmology &&
      snapshot.cosmology->dark_energy_evolves()) {
    lines.emplace_back("dark energy that evolves, in a form that AREPO reads");
  }
  if (changes.raises_ids) lines.emplace_back("the id 0: all ids are raised by 1");
  for (auto const& [type, stored] : changes.new_types) {
    lines.push_back(fmt::format("type {}: those particles become type {}", type, stored));
  }
  for (ExtraField const& field : snapshot.fields) {
    if (loses_field(field, changes))
      lines.push_back(fmt::format("{} of type {}", field.name, field.type));
  }
  if (changes.has_gas && find_gas_field(snapshot, internal_energy) == nullptr) {
    lines.emplace_back("gas without an internal energy: that is taken as 0");
  }
  return lines;
}

WriteShare prepare_start(SharedFiles& files, Snapshot const& snapshot,
                         Destination const& destination, Communicator const& ranks) {
  auto const start =
      std::make_shared<Snapshot const>(as_start(snapshot, destination.format, ranks));
  return
      [start, write = prepare_hdf5(files, *start, start->forces, destination, ranks)] { write(); };
}

}  // namespace infall::io
