#pragma once

#include <filesystem>
#include <infall/runtime.hpp>
#include <nlohmann/json.hpp>
#include <string>

// What the modes of `infall bench` have in common in their output.
namespace infall::cli {

/// The version and the hardware, with no results yet. perf/results_file.py reads such a file.
nlohmann::ordered_json new_bench_file(Hardware const& device);
void save_bench_file(nlohmann::ordered_json const& file, std::filesystem::path const& path);

/// Prints a line of the table, which goes to the log if standard output is for JSON.
void show_table_line(std::string const& line, bool is_output_json);

}  // namespace infall::cli
