#pragma once

#include <CLI/App.hpp>

namespace infall::cli {

/// Adds `infall selftest`.
void add_selftest_command(CLI::App& app);

}  // namespace infall::cli
