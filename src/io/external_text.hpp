#pragma once

#include <infall/external_field.hpp>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/dimensions.hpp"

// External fields as snapshots and `--external` spell them: nfw,mass=2,scale=1,centre=0:0:1
namespace infall::io {

using Entries = std::map<std::string, std::string>;

/// Of KEY=VALUE,... A word without a key is the "type". Errors call the text `label`.
Entries entries_of(std::string_view text, std::string_view label);

/// A key of a type of field.
struct FieldKey {
  std::string name;
  Powers powers;
  bool is_required;
};
std::vector<FieldKey> keys_of(Profile profile);

/// From entries in plain numbers, without the type.
ExternalField field_from(Profile profile, Entries const& entries, std::string_view label);
ExternalField parse_external(std::string_view text, std::string_view label);
std::string text_of(ExternalField const& field);

// Any number of fields, with semicolons between them.
std::vector<ExternalField> parse_externals(std::string_view text, std::string_view label);
std::string text_of(std::vector<ExternalField> const& fields);

/// For people: the text with a count in place of the rows of any path.
std::string abridged(std::string text);

/// Multiplies each length, mass and velocity by its factor, and all else accordingly.
void rescale(ExternalField& field, UnitSystem const& factors);

}  // namespace infall::io
