#include "io/gadget/blocks.hpp"

#include <cctype>

#include "io/refuse.hpp"

namespace infall::io::gadget {
namespace {

/// Returns the block at `offset`, and moves that past it.
Block next_block(InputFile& file, std::endian order, std::uint64_t& offset) {
  auto const marker_at = [&](std::uint64_t place) {
    return decode<std::uint32_t>(file.read(place, 4).data(), order);
  };
  Block block{"", offset + 4, marker_at(offset)};
  if (marker_at(block.offset + block.bytes) != block.bytes) {
    refuse("the file is damaged: the two lengths around the block at byte {} differ", offset);
  }
  offset += block.bytes + 8;
  return block;
}

}  // namespace

bool may_label_gas(std::string_view label) {
  constexpr std::array<std::string_view, 10> others{"HEAD", "POS",  "VEL",  "ID",  "MASS",
                                                    "POT",  "ACCE", "TSTP", "AGE", "INFO"};
  return !label.empty() && label.size() <= 4 && std::ranges::count(others, label) == 0 &&
         std::ranges::all_of(label, [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

std::optional<std::size_t> gadget4_type_count(std::uint64_t bytes) {
  constexpr std::size_t bytes_per_type = 24;
  constexpr std::size_t tail_bytes = 48;
  if (bytes <= tail_bytes || bytes + 8 > framing_bytes || bytes % bytes_per_type != 0) {
    return std::nullopt;
  }
  return (bytes - tail_bytes) / bytes_per_type;
}

std::optional<Framing> find_framing(std::string_view head) {
  if (head.size() < 16) return std::nullopt;
  for (auto const order : {std::endian::little, std::endian::big}) {
    auto const marker_at = [&](std::size_t place) {
      return decode<std::uint32_t>(&head[place], order);
    };
    if (marker_at(0) == label_bytes && head.substr(4, 4) == "HEAD") return Framing{order, true};
    bool const closed =
        head.size() < head_block_bytes + 8 || marker_at(head_block_bytes + 4) == head_block_bytes;
    if (marker_at(0) == head_block_bytes && closed) return Framing{order, false};
    std::size_t const bytes = marker_at(0);
    if (gadget4_type_count(bytes) && head.size() >= bytes + 8 && marker_at(bytes + 4) == bytes) {
      return Framing{order, false};
    }
  }
  return std::nullopt;
}

std::vector<Block> index_blocks(InputFile& file, Framing const& framing) {
  constexpr std::size_t max_blocks = 1000;
  std::vector<Block> blocks;
  for (std::uint64_t offset = 0; offset < file.size();) {
    if (blocks.size() == max_blocks)
      refuse("the file is damaged: it has over {} blocks", max_blocks);
    std::string label;
    if (framing.labelled) label = file.read(next_block(file, framing.order, offset).offset, 4);
    blocks.push_back(next_block(file, framing.order, offset));
    blocks.back().label = label.substr(0, label.find_first_of(std::string_view(" \0", 2)));
  }
  return blocks;
}

}  // namespace infall::io::gadget
