#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/input_file.hpp"

// The layout of GADGET's binary formats 1 and 2.
namespace infall::io::gadget {

inline constexpr std::size_t type_count = 6;
inline constexpr std::uint32_t head_block_bytes = 256;
inline constexpr std::uint32_t label_bytes = 8;

/// Byte offsets in the header block.
namespace at {
inline constexpr std::size_t counts = 0, masses = 24, time = 72, redshift = 80, totals = 96,
                             cooling = 120, files = 124, box = 128, omega_matter = 136,
                             omega_lambda = 144, little_h = 152, totals_high = 168, entropy = 192,
                             double_precision = 196;
}

/// GADGET-4's own header has 64-bit counts and totals and the masses of any number of types, and
/// then the time, the redshift, the box and the number of files. Unset if `bytes` fits none.
std::optional<std::size_t> gadget4_type_count(std::uint64_t bytes);
/// Enough of a file's start to hold a header of either kind.
inline constexpr std::size_t framing_bytes = 512;

/// A block of one real for each gas particle, and its name in HDF5.
struct GasBlock {
  std::string_view label;
  std::string_view name;
};
/// Format 1 has the first three, in this order.
inline constexpr std::array<GasBlock, 6> gas_blocks{{{"U", "InternalEnergy"},
                                                     {"RHO", "Density"},
                                                     {"HSML", "SmoothingLength"},
                                                     {"NE", "ElectronAbundance"},
                                                     {"NH", "NeutralHydrogenAbundance"},
                                                     {"SFR", "StarFormationRate"}}};

inline constexpr std::size_t standard_gas_blocks = 3;

/// Whether a block of this label could be a gas's, and the label the name of a field.
bool may_label_gas(std::string_view label);

struct Framing {
  std::endian order;
  bool labelled;  ///< Format 2.
};

/// `head` is the start of a file.
std::optional<Framing> find_framing(std::string_view head);

struct Block {
  std::string label;  ///< Without padding. Empty in format 1.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// Walks the unused blocks too, which shows a file that is cut short.
std::vector<Block> index_blocks(InputFile& file, Framing const& framing);

}  // namespace infall::io::gadget
