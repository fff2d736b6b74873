#pragma once

#include <cstddef>
#include <cstdint>
#include <infall/particles.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/line_reader.hpp"

namespace infall::io {

/// A number above the rows: their count, a step or the time.
struct LoneNumber {
  double value = 0;
  bool is_integer = false;  ///< As it is written, which a step is.
};

/// Where PeTar has recorded the frame of its rows, in a run with an external potential.
struct FrameOffset {
  Vector3 position, velocity;
};

/// What the start of a text table says about its rows.
struct Preamble {
  std::uint64_t lines = 0;  ///< Before the first row.
  char separator = ' ';
  std::size_t width = 0;
  std::vector<std::string> header{};
  std::vector<LoneNumber> lone_numbers{};
  std::optional<double> time{};  ///< From a comment or title.
  std::optional<FrameOffset> offset{};
  bool is_mcluster = false;
};

/// The time in a comment or title such as "#time: 2.5" or "N = 200, t = 2.5".
std::optional<double> time_in_remark(std::string_view line);

/// Reads titles, comments and the header, up to the first row of numbers.
Preamble read_preamble(LineReader& lines);

}  // namespace infall::io
