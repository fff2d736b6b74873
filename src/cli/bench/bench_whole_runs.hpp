#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace infall::cli {

struct WholeRunsPlan {
  std::vector<std::string> names;  ///< Of standard runs. Empty: those that suit the back end.
  std::string spectrum;            ///< A file for the boxes. Empty: the built-in one.
  std::filesystem::path output;    ///< Empty: none.
  bool json = false;
};

/// Makes, runs and removes each in a temporary folder. Prints a table or JSON.
void time_whole_runs(WholeRunsPlan const& plan);

}  // namespace infall::cli
