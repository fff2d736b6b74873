#include "tree/neighbour_search.hpp"

#include <infall/error.hpp>
#include <numeric>
#include <string>

#include "tree/nearest.hpp"

namespace infall {
namespace {

struct BlockMemory {
  Buffer<int> offsets{"infall::neighbours::offsets"};
  Buffer<int> columns{"infall::neighbours::columns"};
  Buffer<double> values{"infall::neighbours::distances"};

  NeighbourRows block(NeighbourCells const& cells, Span rows, int entries) {
    return {rows,
            cells.count,
            entries,
            offsets.reserve(rows.count + 1),
            columns.reserve(entries),
            values.reserve(entries)};
  }
};

void fill_nearest(Exec const& exec, NeighbourCells const& cells, int count,
                  NeighbourRows const& block) {
  for_each_index(
      "infall::neighbours::nearest", exec, block.rows.count + 1, KOKKOS_LAMBDA(int row) {
        int const start = row * count;
        block.offsets[row] = start;
        if (row == block.rows.count) return;
        search_nearest(cells, block.rows.first + row,
                       {count, block.columns + start, block.values + start});
      });
}

/// Counts the rows' entries into `sizes` or, if that is null, fills the block. One kernel does
/// both, so that both round alike.
void search_within(Exec const& exec, NeighbourCells const& cells, double radius,
                   NeighbourRows const& block, int* sizes) {
  for_each_index(
      "infall::neighbours::within", exec, block.rows.count, KOKKOS_LAMBDA(int row) {
        Triple<double> const point = cells.position(block.rows.first + row);
        int entry = sizes == nullptr ? block.offsets[row] : 0;
        int const end = sizes == nullptr ? block.offsets[row + 1] : 0;
        int const size = cells.gather(point, radius * radius, cells.count, [&](Span run, double) {
          for (int i = run.first; i < run.first + run.count && entry < end; ++i, ++entry) {
            block.columns[entry] = i;
            block.values[entry] = sqrt(cells.metric.squared(point, cells.position(i)));
          }
        });
        if (sizes != nullptr) sizes[row] = size;
      });
}

std::vector<int> count_within(Exec const& exec, NeighbourCells const& cells, double radius) {
  std::int64_t const limit = std::max(std::int64_t{1} << 30, std::int64_t{1000} * cells.count);
  std::vector<int> sizes(cells.count);
  Buffer<int> counted("infall::neighbours::sizes");
  std::int64_t total = 0;
  // In growing batches, so that a radius far too large is refused early.
  for (int first = 0; first < cells.count;) {
    NeighbourRows batch{};
    batch.rows = {first, std::min(first / 2 + 4096, cells.count - first)};
    search_within(exec, cells, radius, batch, counted.reserve(batch.rows.count));
    int* const part = sizes.data() + first;
    copy_to_host(exec, part, counted.data(), batch.rows.count * sizeof(int));
    total = std::accumulate(part, part + batch.rows.count, total);
    if (total > limit) {
      throw InputError("that radius makes more than " + std::to_string(limit) +
                       " pairs of neighbours; shorten it, or ask for a number of neighbours");
    }
    first += batch.rows.count;
  }
  return sizes;
}

}  // namespace

void find_nearest(Exec const& exec, NeighbourCells const& cells, int count,
                  ReceiveRows const& receive, int block_entries) {
  count = std::min(count, cells.count);
  BlockMemory memory;
  for (int first = 0; first < cells.count;) {
    int const rows = std::clamp(block_entries / count, 1, cells.count - first);
    NeighbourRows const block = memory.block(cells, {first, rows}, rows * count);
    fill_nearest(exec, cells, count, block);
    receive(block);
    first += rows;
  }
  fence(exec);
}

void find_within(Exec const& exec, NeighbourCells const& cells, double radius,
                 ReceiveRows const& receive, int block_entries) {
  std::vector<int> const sizes = count_within(exec, cells, radius);
  BlockMemory memory;
  for (int first = 0, end = 0; first < cells.count; first = end) {
    std::vector<int> offsets{0};
    do {
      offsets.push_back(offsets.back() + sizes[end++]);
    } while (end < cells.count && sizes[end] <= block_entries - offsets.back());
    NeighbourRows const block = memory.block(cells, {first, end - first}, offsets.back());
    memory.offsets.upload(exec, offsets);
    search_within(exec, cells, radius, block, nullptr);
    receive(block);
  }
  fence(exec);
}

}  // namespace infall
