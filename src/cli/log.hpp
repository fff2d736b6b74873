#pragma once

#include "core/ranks/communicator.hpp"
#include "run/log.hpp"

namespace infall::cli {

/// Whether this is the one rank that prints.
inline bool is_printing_rank() { return Communicator::world().rank() == 0; }

inline runner::Log& program_log() {
  static runner::Log log(Communicator::world(), true);
  return log;
}

template <class... Args>
void log_line(fmt::format_string<Args...> message, Args&&... args) {
  program_log().line(message, std::forward<Args>(args)...);
}

}  // namespace infall::cli
