#include "setup/values/external_text.hpp"

#include <fmt/ranges.h>

#include "io/external_text.hpp"
#include "io/names.hpp"
#include "io/read.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/suggest.hpp"

namespace infall::setup {
namespace {

constexpr std::string_view milky_way_name = "milky-way";

/// For the Milky Way, one whose keys it shares.
Profile profile_of(std::string const& type, std::string_view label) {
  if (type == milky_way_name) return Profile::logarithmic;
  if (std::optional<Profile> const profile = io::named<Profile>(type)) return *profile;
  std::vector<std::string> types(io::names<Profile>.begin(), io::names<Profile>.end());
  types.emplace_back(milky_way_name);
  io::refuse("{} needs a type, one of {}, not {}{}", label, fmt::join(types, ", "),
             io::in_quotes(type), suggestion(type, types));
}

/// Those that snapshots store, and those that stand for them.
std::vector<io::FieldKey> typed_keys(std::string const& type, Profile profile) {
  std::vector<io::FieldKey> keys = io::keys_of(profile);
  if (type == milky_way_name) {
    std::erase_if(keys, [](io::FieldKey const& key) { return key.name.ends_with("-ratio"); });
    for (io::FieldKey& key : keys) key.is_required = false;
  }
  if (profile == Profile::nfw) {
    keys.insert(keys.begin() + 2, {{"m200", powers::mass, false},
                                   {"concentration", {}, false},
                                   {"r200", powers::length, false},
                                   {"little-h", {}, false}});
  }
  if (profile != Profile::friction) keys.push_back({"path", {}, false});
  return keys;
}

/// A field's entries in plain numbers, without its type.
struct TypedField {
  TypedField(std::string_view text, UnitsInForce const& in_force, std::string_view option)
      : units(in_force), label(option), entries(io::entries_of(text, label)) {
    type = take_text("type");
    profile = profile_of(type, label);
    keys = typed_keys(type, profile);
    for (auto& [key, value] : entries) {
      auto const found = std::ranges::find(keys, key, &io::FieldKey::name);
      if (found == keys.end()) refuse_key(key);
      if (key == "path" || key == "waypoints") continue;
      value = in_numbers(value, ':', found->powers, units, fmt::format("{}: {}", label, key));
    }
  }

  [[noreturn]] void refuse_key(std::string const& key) const {
    std::vector<std::string> names;
    names.reserve(keys.size());
    for (io::FieldKey const& known : keys) names.push_back(known.name);
    io::refuse("{}: {} takes {}, not {}{}", label, type, fmt::join(names, ", "), io::in_quotes(key),
               suggestion(key, names));
  }

  std::string take_text(std::string const& key) {
    auto const node = entries.extract(key);
    return node.empty() ? "" : node.mapped();
  }

  std::optional<double> take_positive(std::string const& key) {
    if (!entries.contains(key)) return std::nullopt;
    double const value = number_of(take_text(key), {}, units, fmt::format("{}: {}", label, key));
    if (value <= 0) io::refuse("{}: {} is {}; give a positive number", label, key, value);
    return value;
  }

  UnitsInForce units;
  std::string_view label;
  io::Entries entries;
  std::string type;
  Profile profile{};
  std::vector<io::FieldKey> keys;
};

/// Puts a mass and a scale in place of m200 and the concentration.
void settle_nfw(TypedField& typed) {
  auto const m200 = typed.take_positive("m200");
  auto const concentration = typed.take_positive("concentration");
  auto const r200 = typed.take_positive("r200");
  auto const little_h = typed.take_positive("little-h");
  if (!m200 && !concentration && !r200 && !little_h) return;
  io::Entries& entries = typed.entries;
  if (!m200 || !concentration || entries.contains("mass") || entries.contains("scale")) {
    io::refuse("{}: nfw needs either mass and scale, or m200 and concentration", typed.label);
  }
  if (r200 && little_h) io::refuse("{}: r200 and little-h give the same; keep one", typed.label);
  double const c = *concentration;
  double const radius = r200 ? *r200 : radius_200(*m200, little_h, typed.units, typed.label);
  entries["mass"] = fmt::to_string(*m200 / (std::log1p(c) - c / (1 + c)));
  entries["scale"] = fmt::to_string(radius / c);
  if (entries.contains("friction") && entries["friction"] != "false" &&
      entries["friction"] != "0") {
    entries.try_emplace("friction-mass", fmt::to_string(*m200));
    // The fit of Lokas and Mamon (2001, MNRAS 321, 155) to the half-mass radius.
    double const x = std::log10(c);
    entries.try_emplace(
        "friction-radius",
        fmt::to_string(radius * (0.6082 - x * (0.1843 + x * (0.1011 - 0.03918 * x)))));
  }
}

/// Times in Gyr beside kpc and km/s are only 2% off, and would bend the path between its rows.
void check_velocities(std::vector<Waypoint> const& path, std::string const& file) {
  double along = 0;
  double expected = 0;
  double bending = 0;
  for (std::size_t k = 1; k < path.size(); ++k) {
    double const h = path[k].time - path[k - 1].time;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double const first = (*path[k - 1].velocity)[axis] * h;
      double const last = (*path[k].velocity)[axis] * h;
      along += (path[k].position[axis] - path[k - 1].position[axis]) * (first + last) / 2;
      expected += std::pow((first + last) / 2, 2);
      bending += std::pow(last - first, 2);
    }
  }
  if (std::abs(along - expected) <= 0.01 * expected + bending / 4) return;
  io::refuse(
      "{}: the positions move {:.4g} times as far as the velocities say; name the units in the "
      "header, as in t [Gyr], or leave out the velocities",
      file, along / expected);
}

std::vector<Waypoint> path_in(std::string const& file, UnitsInForce const& units) {
  io::PathTable const table = io::read_path(file);
  std::array<double, 7> factors{};
  for (std::size_t k = 0; k < factors.size(); ++k) {
    Powers const own = k == 0 ? powers::time : (k < 4 ? powers::length : powers::speed);
    factors.at(k) = table.units.at(k).empty() ? 1
                                              : number_of("1 " + table.units.at(k), own, units,
                                                          file + ": the unit of a column");
  }
  std::vector<Waypoint> path;
  for (std::array<double, 7> row : table.rows) {
    std::ranges::transform(row, factors, row.begin(), std::multiplies());
    path.push_back({row[0], {row[1], row[2], row[3]}});
    if (table.has_velocities) path.back().velocity = Vector3{row[4], row[5], row[6]};
  }
  if (table.has_velocities) check_velocities(path, file);
  return path;
}

/// Each has the motion of `moving`.
std::vector<ExternalField> parts_of_milky_way(ExternalField const& moving,
                                              TypedField const& typed) {
  auto const size = [&](char const* key, double given, char const* usual, Powers own) {
    if (typed.entries.contains(key)) {
      if (given <= 0) io::refuse("{}: {} is {}; give a positive number", typed.label, key, given);
      return given;
    }
    if (!typed.units.system) {
      io::refuse(
          "{}: milky-way needs --units, or else what 8 kpc and 220 km/s are, as scale and speed",
          typed.label);
    }
    return number_of(usual, own, typed.units, typed.label);
  };
  std::vector<ExternalField> parts = milky_way(
      typed.units.gravitational_constant, size("scale", moving.scale, "8kpc", powers::length),
      size("speed", moving.speed, "220km/s", powers::speed));
  for (ExternalField& part : parts) {
    ExternalField const shape = std::exchange(part, moving);
    part.profile = shape.profile;
    part.mass = shape.mass;
    part.scale = shape.scale;
    part.height = shape.height;
    part.slope = shape.slope;
    part.speed = 0;
    // The halo takes the friction for all.
    if (part.profile == Profile::nfw) continue;
    part.friction = false;
    part.friction_mass = part.friction_radius = part.coulomb_logarithm = std::nullopt;
  }
  return parts;
}

}  // namespace

std::vector<ExternalField> parse_external(std::string_view text, UnitsInForce const& units,
                                          std::string_view label) {
  TypedField typed(text, units, label);
  if (typed.profile == Profile::nfw) settle_nfw(typed);
  bool const has_file = typed.entries.contains("path");
  std::string const file = typed.take_text("path");
  if (has_file && (file.empty() || typed.entries.contains("waypoints"))) {
    io::refuse("{}: give either a file as path, or waypoints", label);
  }
  ExternalField field = io::field_from(typed.profile, typed.entries, label);
  for (io::FieldKey const& key : typed.keys) {
    if (!key.is_required || typed.entries.contains(key.name)) continue;
    io::refuse("{}: {} needs its {}", label, typed.type, key.name);
  }
  if (has_file && !units.is_trial) field.path = path_in(file, units);
  if (typed.type == milky_way_name) return parts_of_milky_way(field, typed);
  return {std::move(field)};
}

std::string with_entry(std::string_view text, std::string_view key, std::string_view value,
                       std::string_view label) {
  io::Entries entries = io::entries_of(fmt::format("{}={}", key, value), label);
  entries.merge(io::entries_of(text, label));
  std::vector<std::string> parts;
  for (auto const& [name, entry] : entries) parts.push_back(fmt::format("{}={}", name, entry));
  std::string longer = fmt::format("{}", fmt::join(parts, ","));

  TypedField typed(longer, UnitsInForce::trial(), label);
  for (char const* const stand_in : {"m200", "concentration", "r200", "little-h"}) {
    typed.take_positive(stand_in);
  }
  typed.take_text("path");
  io::field_from(typed.profile, typed.entries, label);
  return longer;
}

}  // namespace infall::setup
