#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "io/file/line_reader.hpp"

namespace infall::io {

/// What the start of a text table says about its rows.
struct Preamble {
  std::uint64_t lines = 0;  ///< Before the first row.
  char separator = ' ';
  std::size_t width = 0;
  std::vector<std::string> header{};
  /// Numbers on lines of their own: the count of rows, perhaps after a step and before the time.
  std::vector<double> lone_numbers{};
};

/// Reads titles, comments and the header, up to the first row of numbers.
Preamble read_preamble(LineReader& lines);

}  // namespace infall::io
