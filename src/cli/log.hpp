#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string>
#include <utility>

namespace infall::cli {

/// Writes a line to standard error. A log that cannot be written does not stop the work.
template <class... Args>
void log_line(fmt::format_string<Args...> message, Args&&... args) {
  std::string const line = fmt::format(message, std::forward<Args>(args)...) + '\n';
  static_cast<void>(std::fputs(line.c_str(), stderr));
}

}  // namespace infall::cli
