#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace infall::setup {

/// "; did you mean X?" for the candidate that `word` is a likely misspelling of, or else nothing.
std::string suggestion(std::string_view word, std::vector<std::string> const& candidates);

}  // namespace infall::setup
