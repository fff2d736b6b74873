#include "io/external_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "io/names.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

constexpr std::string_view friction_key = "friction";
/// Rows of t:x:y:z or t:x:y:z:vx:vy:vz, with slashes between them.
constexpr std::string_view waypoints_key = "waypoints";

struct FieldParameter {
  FieldKey key;
  /// Gives the field the parameter if it lacks it.
  std::function<std::span<double>()> values;
  /// Only then is it written, so that a static field has the text that it had in any release.
  bool is_in_use = true;
};

std::span<double> numbers_in(double& value) { return {&value, 1}; }
template <std::size_t Count>
std::span<double> numbers_in(std::array<double, Count>& values) {
  return values;
}
template <class Value>
std::span<double> numbers_in(std::optional<Value>& value) {
  return numbers_in(value ? *value : value.emplace());
}

template <class Value>
FieldParameter parameter_at(char const* name, Powers powers, Value& value, bool is_in_use = true) {
  return {{name, powers, false}, [&value] { return numbers_in(value); }, is_in_use};
}

template <class Value>
FieldParameter needed_at(char const* name, Powers powers, Value& value) {
  return {{name, powers, true}, [&value] { return numbers_in(value); }};
}

std::vector<FieldParameter> shape_parameters(ExternalField& f) {
  FieldParameter const mass = needed_at("mass", powers::mass, f.mass);
  FieldParameter const scale = needed_at("scale", powers::length, f.scale);
  FieldParameter const any_scale = parameter_at("scale", powers::length, f.scale);
  FieldParameter const height = needed_at("height", powers::length, f.height);
  switch (f.profile) {
    case Profile::point_mass:
      return {mass, any_scale, parameter_at("j2", {}, f.j2), parameter_at("j4", {}, f.j4),
              parameter_at("j6", {}, f.j6)};
    case Profile::miyamoto_nagai:
      return {mass, scale, height};
    case Profile::logarithmic:
      return {needed_at("speed", powers::speed, f.speed), any_scale,
              parameter_at("y-ratio", {}, f.y_ratio), parameter_at("z-ratio", {}, f.z_ratio)};
    case Profile::uniform:
      return {needed_at("acceleration", powers::acceleration, f.acceleration)};
    case Profile::power_law:
      return {mass, scale, needed_at("slope", {}, f.slope)};
    case Profile::bar:
      return {needed_at("amplitude", powers::potential, f.amplitude), scale};
    case Profile::long_murali:
      return {mass, needed_at("half-length", powers::length, f.half_length), scale, height};
    case Profile::friction:
      return {parameter_at("mass", powers::mass, f.mass), any_scale};
    default:
      return {mass, scale};
  }
}

/// Those in numbers that the field's profile reads.
std::vector<FieldParameter> parameters_of(ExternalField& f) {
  std::vector<FieldParameter> all = shape_parameters(f);
  if (f.profile != Profile::friction) {
    all.insert(
        all.end(),
        {parameter_at("centre", powers::length, f.centre),
         parameter_at("velocity", powers::speed, f.velocity, f.velocity.has_value()),
         parameter_at("epoch", powers::time, f.epoch, f.epoch != 0),
         parameter_at("angle", powers::angle, f.angle, f.angle != 0),
         parameter_at("pattern-speed", powers::frequency, f.pattern_speed, f.pattern_speed != 0),
         parameter_at("growth-times", powers::time, f.growth_times, f.growth_times.has_value()),
         parameter_at("growth-factors", {}, f.growth_factors, f.growth_times.has_value()),
         parameter_at("friction-mass", powers::mass, f.friction_mass, f.friction_mass.has_value()),
         parameter_at("friction-radius", powers::length, f.friction_radius,
                      f.friction_radius.has_value())});
  }
  all.push_back(
      parameter_at("coulomb-log", {}, f.coulomb_logarithm, f.coulomb_logarithm.has_value()));
  return all;
}

std::string usual_spelling(std::string_view word) {
  std::string spelled(word);
  std::ranges::replace(spelled, '_', '-');
  return spelled == "center" ? "centre" : spelled;
}

/// Empty unless all are finite numbers.
std::vector<double> numbers_between_colons(std::string_view text) {
  std::vector<std::string_view> parts;
  split_fields(text, ':', parts);
  std::vector<double> numbers;
  for (std::string_view const part : parts) {
    if (!std::isfinite(numbers.emplace_back(parse_number(part).value_or(NAN)))) return {};
  }
  return numbers;
}

void read_parameter(FieldParameter const& parameter, std::string_view text,
                    std::string_view label) {
  constexpr std::array forms{"a finite number", "two numbers, a:b or [a, b]",
                             "three numbers, x:y:z or [x, y, z]"};
  std::vector<double> const numbers = numbers_between_colons(text);
  std::span<double> const values = parameter.values();
  if (numbers.size() != values.size()) {
    refuse("{}: {} needs {}, not {}", label, parameter.key.name, forms.at(values.size() - 1),
           in_quotes(text));
  }
  std::ranges::copy(numbers, values.begin());
}

std::vector<Waypoint> read_waypoints(std::string_view text, std::string_view label) {
  std::vector<std::string_view> rows;
  split_fields(text, '/', rows);
  std::vector<Waypoint> path;
  for (std::string_view const row : rows) {
    std::vector<double> const n = numbers_between_colons(row);
    if (n.size() != 4 && n.size() != 7) {
      refuse("{}: a waypoint is t:x:y:z or t:x:y:z:vx:vy:vz, not {}", label, in_quotes(row));
    }
    path.push_back({n[0], {n[1], n[2], n[3]}});
    if (n.size() == 7) path.back().velocity = Vector3{n[4], n[5], n[6]};
  }
  if (path.empty()) refuse("{}: there are no waypoints", label);
  return path;
}

}  // namespace

Entries entries_of(std::string_view text, std::string_view label) {
  std::vector<std::string_view> parts;
  split_fields(text, ',', parts);
  Entries entries;
  for (std::string_view const part : parts) {
    std::size_t const equals = part.find('=');
    bool const is_type = equals == std::string_view::npos;
    std::string const key = is_type ? "type" : usual_spelling(trimmed(part.substr(0, equals)));
    std::string_view const value = trimmed(part.substr(equals + 1));
    if (!entries.emplace(key, key == "type" ? usual_spelling(value) : std::string(value)).second) {
      refuse("{} gives {} twice; write it as in nfw,mass=2,scale=1,centre=0:0:1", label,
             in_quotes(key));
    }
  }
  return entries;
}

std::vector<FieldKey> keys_of(Profile profile) {
  ExternalField field{profile};
  std::vector<FieldKey> keys;
  for (FieldParameter const& parameter : parameters_of(field)) keys.push_back(parameter.key);
  if (profile == Profile::friction) return keys;
  for (std::string_view const key : {friction_key, waypoints_key}) {
    keys.push_back({std::string(key), {}, false});
  }
  return keys;
}

ExternalField field_from(Profile profile, Entries const& entries, std::string_view label) {
  ExternalField field{profile};
  std::vector<FieldParameter> const parameters = parameters_of(field);
  for (auto const& entry : entries) {
    auto const& [key, text] = entry;
    auto const found = std::ranges::find_if(
        parameters, [&](FieldParameter const& one) { return one.key.name == entry.first; });
    if (found != parameters.end()) {
      read_parameter(*found, text, label);
    } else if (key == waypoints_key && profile != Profile::friction) {
      field.path = read_waypoints(text, label);
    } else if (key == friction_key && profile != Profile::friction) {
      field.friction = text == "true" || text == "1";
      if (field.friction || text == "false" || text == "0") continue;
      refuse("{}: friction needs true or false, not {}", label, in_quotes(text));
    } else {
      refuse("{}: {} has no {}", label, name_of(profile), in_quotes(key));
    }
  }
  return field;
}

ExternalField parse_external(std::string_view text, std::string_view label) {
  Entries entries = entries_of(text, label);
  std::optional<Profile> const profile = named<Profile>(entries["type"]);
  if (!profile) {
    refuse("{} needs a type, one of {}, not {}", label, fmt::join(names<Profile>, ", "),
           in_quotes(entries["type"]));
  }
  entries.erase("type");
  ExternalField field = field_from(*profile, entries, label);
  for (FieldKey const& key : keys_of(*profile)) {
    if (!key.is_required || entries.contains(key.name)) continue;
    refuse("{}: {} needs its {}", label, name_of(*profile), key.name);
  }
  return field;
}

std::string text_of(ExternalField const& field) {
  ExternalField copy = field;
  std::string text = name_of(field.profile);
  for (FieldParameter const& parameter : parameters_of(copy)) {
    if (!parameter.is_in_use) continue;
    text += fmt::format(",{}={}", parameter.key.name, fmt::join(parameter.values(), ":"));
  }
  if (field.friction) text += fmt::format(",{}=true", friction_key);
  for (Waypoint const& row : field.path) {
    text += &row == field.path.data() ? fmt::format(",{}=", waypoints_key) : "/";
    text += fmt::format("{}:{}", row.time, fmt::join(row.position, ":"));
    if (row.velocity) text += fmt::format(":{}", fmt::join(*row.velocity, ":"));
  }
  return text;
}

std::vector<ExternalField> parse_externals(std::string_view text, std::string_view label) {
  std::vector<ExternalField> fields;
  if (text.empty()) return fields;
  std::vector<std::string_view> entries;
  split_fields(text, ';', entries);
  for (std::string_view const entry : entries) fields.push_back(parse_external(entry, label));
  return fields;
}

std::string text_of(std::vector<ExternalField> const& fields) {
  std::string text;
  for (ExternalField const& field : fields) text += (text.empty() ? "" : ";") + text_of(field);
  return text;
}

std::string abridged(std::string text) {
  std::string const lead = fmt::format(",{}=", waypoints_key);
  for (std::size_t at = 0; (at = text.find(lead, at)) != std::string::npos;) {
    at += lead.size();
    std::string_view const rows = std::string_view(text).substr(at, text.find(';', at) - at);
    text.replace(at, rows.size(), fmt::format("({} rows)", std::ranges::count(rows, '/') + 1));
  }
  return text;
}

void rescale(ExternalField& field, UnitSystem const& factors) {
  auto const scale = [&](std::span<double> values, Powers powers) {
    for (double& value : values) value *= powers.size_in(factors);
  };
  for (FieldParameter const& parameter : parameters_of(field)) {
    if (parameter.is_in_use) scale(parameter.values(), parameter.key.powers);
  }
  for (Waypoint& row : field.path) {
    scale(numbers_in(row.time), powers::time);
    scale(row.position, powers::length);
    if (row.velocity) scale(*row.velocity, powers::speed);
  }
}

}  // namespace infall::io
