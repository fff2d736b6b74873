#pragma once

#include <infall/external_field.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "setup/values/quantity.hpp"

// External fields as the user types them: with units, with a path in a file, or by a name that
// stands for several. Errors call the option `label`, and suggest what a misspelt word meant.
namespace infall::setup {

std::vector<ExternalField> parse_external(std::string_view text, UnitsInForce const& units,
                                          std::string_view label);

/// The text of a field that may still lack keys, with one more or with a new value for it.
std::string with_entry(std::string_view text, std::string_view key, std::string_view value,
                       std::string_view label);

}  // namespace infall::setup
