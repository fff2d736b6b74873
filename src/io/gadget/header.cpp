#include "io/gadget/header.hpp"

#include "io/gadget/blocks.hpp"
#include "io/refuse.hpp"

namespace infall::io::gadget {
namespace {

Header decode_gadget2_header(std::string_view bytes, std::endian order) {
  auto const real = [&](std::size_t offset) { return decode<double>(&bytes[offset], order); };
  auto const word = [&](std::size_t offset) -> std::uint64_t {
    return decode<std::uint32_t>(&bytes[offset], order);
  };
  Header header{
      .piece = {.files = decode<std::int32_t>(&bytes[at::files], order), .time = real(at::time)},
      .box = real(at::box),
      .expansion = {.redshift = real(at::redshift),
                    .omega_matter = real(at::omega_matter),
                    .omega_lambda = real(at::omega_lambda),
                    .little_h = real(at::little_h)},
      .has_cooling = word(at::cooling) != 0,
      .holds_entropy = word(at::entropy) == 1};
  for (std::size_t type = 0; type < type_count; ++type) {
    header.piece.counts.push_back(word(at::counts + 4 * type));
    header.piece.totals.push_back((word(at::totals_high + 4 * type) << 32) +
                                  word(at::totals + 4 * type));
    header.masses.push_back(real(at::masses + 8 * type));
  }
  return header;
}

Header decode_gadget4_header(std::string_view bytes, std::endian order, std::size_t types) {
  auto const real = [&](std::size_t index) { return decode<double>(&bytes[8 * index], order); };
  auto const count = [&](std::size_t index) {
    return decode<std::uint64_t>(&bytes[8 * index], order);
  };
  std::size_t const tail = 3 * types;
  Header header{
      .piece = {.files = decode<std::int32_t>(&bytes[8 * (tail + 3)], order), .time = real(tail)},
      .box = real(tail + 2),
      .expansion = {.redshift = real(tail + 1)}};
  for (std::size_t type = 0; type < types; ++type) {
    // No block holds more, and sums of such counts cannot overflow.
    if (count(type) >> 32 != 0)
      refuse("the GADGET-4 header is damaged: it counts {} particles", count(type));
    header.piece.counts.push_back(count(type));
    header.piece.totals.push_back(count(types + type));
    header.masses.push_back(real(2 * types + type));
  }
  return header;
}

}  // namespace

Header decode_header(std::string_view bytes, std::endian order) {
  if (bytes.size() == head_block_bytes) return decode_gadget2_header(bytes, order);
  auto const types = gadget4_type_count(bytes.size());
  if (!types) refuse("the GADGET header is neither 256 bytes long nor GADGET-4's");
  return decode_gadget4_header(bytes, order, *types);
}

}  // namespace infall::io::gadget
