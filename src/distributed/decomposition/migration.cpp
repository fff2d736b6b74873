#include "distributed/decomposition/migration.hpp"

#include "core/parallel.hpp"
#include "gravity/device_particles.hpp"

namespace infall {
namespace {

/// Null rows count up from 0.
template <class Word>
void copy_words(Exec const& exec, int count, int words, void const* source, int const* from_rows,
                void* target, int const* to_rows) {
  auto const* const from = static_cast<Word const*>(source);
  auto* const to = static_cast<Word*>(target);
  for_each_index(
      "infall::migration::copy", exec, count, KOKKOS_LAMBDA(int k) {
        std::ptrdiff_t const read = from_rows != nullptr ? from_rows[k] : k;
        std::ptrdiff_t const written = to_rows != nullptr ? to_rows[k] : k;
        for (int word = 0; word < words; ++word)
          to[written * words + word] = from[read * words + word];
      });
}

void copy_rows(Exec const& exec, std::size_t count, int item_bytes, void const* from,
               int const* from_rows, void* to, int const* to_rows) {
  bool const has_words = item_bytes % 4 == 0;
  (has_words ? copy_words<std::uint32_t> : copy_words<std::uint8_t>)(exec, static_cast<int>(count),
                                                                     has_words ? item_bytes / 4
                                                                               : item_bytes,
                                                                     from, from_rows, to, to_rows);
}

/// The leavers' rows, in the order of their owners, who get `counts` each.
std::vector<int> by_owner(Leavers const& leavers, Transit::Sizes const& counts) {
  Transit::Sizes next(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), next.begin(), std::uint64_t{0});
  std::vector<int> rows(leavers.owners.size());
  for (std::size_t k = 0; k < rows.size(); ++k) rows[next[leavers.owners[k]]++] = leavers.rows[k];
  return rows;
}

}  // namespace

int Migration::move(Leavers const& leavers, std::span<AnyColumn* const> columns, int count) {
  KOKKOS_EXPECTS(std::ranges::is_sorted(leavers.rows) && std::ssize(leavers.rows) <= count)
  Transit::Sizes leaving(ranks_.size());
  for (int const owner : leavers.owners) ++leaving[owner];
  Transit::Sizes const arriving = ranks_.transpose(leaving);
  std::size_t const arrivals = std::reduce(arriving.begin(), arriving.end());
  int const new_count = checked_count(count - leavers.rows.size() + arrivals);
  if (arrivals == 0 && leavers.rows.empty()) return count;

  // Three lists, end to end: the rows that are sent, the gaps, and the last rows that stay.
  std::vector<int> rows = by_owner(leavers, leaving);
  std::size_t const sent = rows.size();
  auto const beyond = std::ranges::lower_bound(leavers.rows, new_count);
  rows.insert(rows.end(), leavers.rows.begin(), beyond);
  for (int row = count; row < new_count; ++row) rows.push_back(row);
  std::size_t const gaps = rows.size() - sent;
  auto next_leaver = beyond;
  for (int row = new_count; row < count; ++row) {
    if (next_leaver != leavers.rows.end() && *next_leaver == row) {
      ++next_leaver;
    } else {
      rows.push_back(row);
    }
  }
  rows_.reserve_with_headroom(rows.size());
  int const* const gap_rows = rows_.upload(exec_, rows) + sent;

  for (AnyColumn* const column : columns) {
    int const bytes = column->item_bytes();
    auto const in_bytes = [&](Transit::Sizes sizes) {
      for (std::uint64_t& size : sizes) size *= bytes;
      return sizes;
    };
    copy_rows(exec_, sent, bytes, column->bytes(), rows_.data(), transit_.outgoing(sent * bytes),
              nullptr);
    transit_.start(exec_, in_bytes(leaving), in_bytes(arriving));
    column->reserve(exec_, new_count, count);
    copy_rows(exec_, gaps - arrivals, bytes, column->bytes(), gap_rows + gaps, column->bytes(),
              gap_rows + arrivals);
    transit_.finish(exec_);
    copy_rows(exec_, arrivals, bytes, transit_.all_arrivals(), nullptr, column->bytes(), gap_rows);
  }
  transit_.drain();

  // Only the first migration moves most particles.
  if (sent + arrivals > static_cast<std::size_t>(new_count) / 8) {
    fence(exec_);
    transit_.release_memory();
    rows_.release();
  }
  return new_count;
}

}  // namespace infall
