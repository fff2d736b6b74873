#include "io/external_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "io/names.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

struct FieldParameter {
  std::string name;
  std::span<double> values;
  bool is_required = false;
};

/// Those that the field's profile reads.
std::vector<FieldParameter> parameters_of(ExternalField& field) {
  auto const one = [](char const* name, double& value, bool is_required) {
    return FieldParameter{name, {&value, 1}, is_required};
  };
  FieldParameter const centre{"centre", field.centre};
  FieldParameter const mass = one("mass", field.mass, true);
  switch (field.profile) {
    case Profile::point_mass:
      return {mass,
              one("scale", field.scale, false),
              one("j2", field.j2, false),
              one("j4", field.j4, false),
              one("j6", field.j6, false),
              centre};
    case Profile::miyamoto_nagai:
      return {mass, one("scale", field.scale, true), one("height", field.height, true), centre};
    case Profile::logarithmic:
      return {one("speed", field.speed, true), one("scale", field.scale, false),
              one("y-ratio", field.y_ratio, false), one("z-ratio", field.z_ratio, false), centre};
    case Profile::uniform:
      return {{"acceleration", field.acceleration, true}, centre};
    default:
      return {mass, one("scale", field.scale, true), centre};
  }
}

std::string usual_spelling(std::string_view word) {
  std::string spelled(word);
  std::ranges::replace(spelled, '_', '-');
  return spelled == "center" ? "centre" : spelled;
}

/// A word without a key is the type.
std::map<std::string, std::string_view> external_entries(std::string_view text,
                                                         std::string_view label) {
  std::vector<std::string_view> parts;
  split_fields(text, ',', parts);
  std::map<std::string, std::string_view> entries;
  for (std::string_view const part : parts) {
    std::size_t const equals = part.find('=');
    std::string const key =
        equals == std::string_view::npos ? "type" : usual_spelling(trimmed(part.substr(0, equals)));
    if (!entries.emplace(key, trimmed(part.substr(equals + 1))).second) {
      refuse("{} gives {} twice; write it as in nfw,mass=2,scale=1,centre=0:0:1", label,
             in_quotes(key));
    }
  }
  return entries;
}

void read_parameter(FieldParameter const& parameter, std::string_view text,
                    std::string_view label) {
  std::vector<std::string_view> parts;
  split_fields(text, ':', parts);
  bool is_sound = parts.size() == parameter.values.size();
  for (std::size_t k = 0; is_sound && k < parts.size(); ++k) {
    parameter.values[k] = parse_number(parts[k]).value_or(NAN);
    is_sound = std::isfinite(parameter.values[k]);
  }
  if (is_sound) return;
  refuse("{}: {} needs {}, not {}", label, parameter.name,
         parameter.values.size() == 1 ? "a finite number" : "three numbers, x:y:z or [x, y, z]",
         in_quotes(text));
}

}  // namespace

ExternalField external_of_type(std::string_view type, std::string_view label, Suggest suggest) {
  std::string const name = usual_spelling(type);
  if (std::optional<Profile> const profile = named<Profile>(name)) return {*profile};
  std::vector<std::string> const types(names<Profile>.begin(), names<Profile>.end());
  refuse("{} needs a type, one of {}, not {}{}", label, fmt::join(types, ", "), in_quotes(name),
         suggest != nullptr ? suggest(name, types) : "");
}

void set_external_parameter(ExternalField& field, std::string_view key, std::string_view text,
                            std::string_view label, Suggest suggest) {
  std::vector<std::string> keys;
  for (FieldParameter const& parameter : parameters_of(field)) {
    if (parameter.name == usual_spelling(key)) return read_parameter(parameter, text, label);
    keys.push_back(parameter.name);
  }
  refuse("{}: {} takes {}, not {}{}", label, name_of(field.profile), fmt::join(keys, ", "),
         in_quotes(key), suggest != nullptr ? suggest(key, keys) : "");
}

ExternalField parse_external(std::string_view text, std::string_view label, Suggest suggest) {
  auto entries = external_entries(text, label);
  ExternalField field = external_of_type(entries["type"], label, suggest);
  entries.erase("type");
  for (auto const& [key, value] : entries)
    set_external_parameter(field, key, value, label, suggest);
  std::string missing;
  for (FieldParameter const& parameter : parameters_of(field)) {
    if (parameter.is_required && !entries.contains(parameter.name)) missing = parameter.name;
  }
  if (!missing.empty()) refuse("{}: {} needs its {}", label, name_of(field.profile), missing);
  return field;
}

std::string text_of(ExternalField const& field) {
  ExternalField copy = field;
  std::string text = name_of(field.profile);
  for (FieldParameter const& parameter : parameters_of(copy)) {
    text += fmt::format(",{}={}", parameter.name, fmt::join(parameter.values, ":"));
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

}  // namespace infall::io
