#pragma once

#include <infall/error.hpp>
#include <string>

#include "io/read.hpp"

namespace infall::test {

/// The message with which a file is refused.
inline std::string refusal(std::string const& path, std::string const& columns = "") {
  try {
    io::read_snapshot(path, columns);
  } catch (InputError const& error) {
    return error.what();
  }
  return "";
}

}  // namespace infall::test
