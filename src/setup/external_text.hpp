#pragma once

#include <infall/external_field.hpp>
#include <string>
#include <string_view>

// External fields as the user types them. Errors suggest what a misspelt word may have meant.
namespace infall::setup {

/// Errors call the option `label`.
ExternalField parse_external(std::string_view text, std::string_view label);
/// A field of this type, with none of its parameters yet.
ExternalField external_of_type(std::string_view type, std::string_view label);
/// Sets one of them, such as "centre" to "0:0:1".
void set_external_parameter(ExternalField& field, std::string_view key, std::string_view text,
                            std::string_view label);
std::string text_of(ExternalField const& field);

}  // namespace infall::setup
