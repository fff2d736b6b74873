#pragma once

#include <infall/external_field.hpp>
#include <string>
#include <string_view>
#include <vector>

// External fields as snapshots and `--external` spell them: nfw,mass=2,scale=1,centre=0:0:1
namespace infall::io {

/// Gives the end of the error for a word that is none of the candidates. May be null.
using Suggest = std::string (*)(std::string_view word, std::vector<std::string> const& candidates);

/// Errors call the text `label`.
ExternalField parse_external(std::string_view text, std::string_view label,
                             Suggest suggest = nullptr);
/// A field of this type, with none of its parameters yet.
ExternalField external_of_type(std::string_view type, std::string_view label, Suggest suggest);
/// Sets one of them, such as "centre" to "0:0:1".
void set_external_parameter(ExternalField& field, std::string_view key, std::string_view text,
                            std::string_view label, Suggest suggest);
std::string text_of(ExternalField const& field);

// Any number of fields, with semicolons between them.
std::vector<ExternalField> parse_externals(std::string_view text, std::string_view label);
std::string text_of(std::vector<ExternalField> const& fields);

}  // namespace infall::io
