#pragma once

#include "cli/cli_support.hpp"

namespace infall::test {

/// Runs a command for its files alone, and requires it to succeed.
inline void succeed(ScratchFolder const& folder, std::string const& arguments) {
  Result const result(folder, arguments);
}

}  // namespace infall::test
