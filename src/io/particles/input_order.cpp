#include "io/particles/input_order.hpp"

#include <fmt/format.h>

#include "io/hdf5/object.hpp"

namespace infall::io {
namespace {

std::string input_rows_name(Slice const& slice) {
  return fmt::format("PartType{}/InputRows", slice.type);
}

/// The rows rise within a type, so those of a share are found by bisection.
std::uint64_t count_rows_below(h5::Handle const& dataset, std::uint64_t stored, std::uint64_t row) {
  std::uint64_t low = 0;
  for (std::uint64_t high = stored; low < high;) {
    std::uint64_t const middle = low + (high - low) / 2;
    std::uint64_t value = 0;
    h5::read_rows(dataset, H5T_NATIVE_UINT64, middle, 1, 1, &value);
    if (value < row) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Unset unless the slices name each row of the share once, and in rising order.
std::optional<InputOrder> read_order(h5::Handle const& file, std::vector<Slice> const& slices,
                                     Share const& share) {
  InputOrder order;
  std::vector<bool> taken(share.count);
  for (Slice slice : slices) {
    if (!h5::exists(file, input_rows_name(slice))) return std::nullopt;
    h5::Handle const dataset = h5::open_dataset(file, input_rows_name(slice));
    if (h5::shape_of(dataset) != std::vector<hsize_t>{slice.stored}) return std::nullopt;
    std::uint64_t const first = count_rows_below(dataset, slice.stored, share.first);
    std::uint64_t const last = count_rows_below(dataset, slice.stored, share.first + share.count);
    if (last < first || last - first > share.count) return std::nullopt;
    slice.rows = {first, last - first};

    std::vector<std::uint64_t> rows(slice.rows.count);
    h5::read_rows(dataset, H5T_NATIVE_UINT64, first, rows.size(), 1, rows.data());
    if (!std::ranges::is_sorted(rows)) return std::nullopt;
    for (std::uint64_t const row : rows) {
      std::uint64_t const local = row - share.first;
      if (local >= share.count || taken[local]) return std::nullopt;
      taken[local] = true;
      order.rows.push_back(static_cast<std::uint32_t>(local));
    }
    if (!rows.empty()) order.slices.push_back(slice);
  }
  if (order.rows.size() != share.count) return std::nullopt;
  return order;
}

}  // namespace

std::optional<InputOrder> find_input_order(Pieces const& pieces, Share const& share,
                                           std::vector<std::string>& notes,
                                           Communicator const& ranks) {
  if (pieces.paths.size() != 1) return std::nullopt;
  bool is_stated = false;
  std::optional<InputOrder> order;
  ranks.together([&] {
    h5::Handle const file = h5::open_file(pieces.paths.front());
    is_stated = std::ranges::any_of(pieces.slices, [&](Slice const& slice) {
      return h5::exists(file, input_rows_name(slice));
    });
    if (is_stated) order = read_order(file, pieces.slices, share);
  });
  if (!ranks.any(!order)) return order;
  if (is_stated) notes.emplace_back("InputRows no longer fits, so rows are in the file's order");
  return std::nullopt;
}

// Follows the cycles of the permutation, so as to need no second copy.
void restore_input_order(Particles& particles, std::vector<std::uint32_t> rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    while (rows[row] != row) {
      std::size_t const home = rows[row];
      auto const send_home = [&](auto&... columns) {
        ((columns.empty() ? void() : std::swap(columns[row], columns[home])), ...);
      };
      send_home(particles.positions, particles.velocities, particles.masses, particles.softenings,
                particles.ids, particles.types, rows);
    }
  }
}

}  // namespace infall::io
