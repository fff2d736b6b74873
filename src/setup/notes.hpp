#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

namespace infall::setup {

/// Lines for the user, each starting "note: " or "warning: ". The front end decides how to show
/// them.
struct Notes {
  std::vector<std::string> lines;

  template <class... Args>
  void add(fmt::format_string<Args...> message, Args&&... args) {
    lines.push_back(fmt::format(message, std::forward<Args>(args)...));
  }
};

}  // namespace infall::setup
