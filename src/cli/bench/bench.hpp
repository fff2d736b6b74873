#pragma once

#include <CLI/App.hpp>

namespace infall::cli {

/// Adds `infall bench`, whose options are lists, to be run in every combination.
void add_bench_command(CLI::App& app);

}  // namespace infall::cli
