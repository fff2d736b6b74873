#pragma once

#include <bit>
#include <string_view>
#include <vector>

#include "io/expansion.hpp"
#include "io/file/pieces.hpp"

namespace infall::io::gadget {

/// What a binary file's header says, in GADGET-2's layout or in GADGET-4's.
struct Header {
  PieceHeader piece{};
  std::vector<double> masses{};  ///< By type. 0 if each particle has its own.
  double box = 0;
  GadgetExpansion expansion{};
  bool has_cooling = false;
  bool holds_entropy = false;
};

/// The length of `bytes` tells the layout. Refuses one that fits neither.
Header decode_header(std::string_view bytes, std::endian order);

}  // namespace infall::io::gadget
