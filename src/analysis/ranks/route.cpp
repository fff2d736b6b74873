#include "analysis/ranks/route.hpp"

#include "gravity/device_particles.hpp"
#include "primitives/reduce.hpp"

namespace infall::analysis {
namespace {

/// Calls `visit` with the ranks of an item.
struct Addresses {
  Span const* destinations;
  int ranks;
  int left_out;  ///< A rank, or -1.

  template <class Visit>
  INFALL_FUNCTION void for_each(int item, Visit const& visit) const {
    Span const run = destinations[item];
    for (int k = 0; k < min(run.count, ranks); ++k) {
      int const rank = (run.first + k + ranks) % ranks;
      if (rank != left_out) visit(rank);
    }
  }

  /// Their number.
  INFALL_FUNCTION Sums<1> operator()(int item) const {
    Sums<1> count{};
    for_each(item, [&](int) { ++count.values[0]; });
    return count;
  }
};

void list_addresses(Exec const& exec, Addresses const& addresses, int count, std::uint64_t* ranks,
                    int* items) {
  Buffer<int> memory("infall::analysis::address_starts");
  int* const starts = memory.reserve(count);
  for_each_index(
      "infall::analysis::count_addresses", exec, count,
      KOKKOS_LAMBDA(int item) { starts[item] = static_cast<int>(addresses(item).values[0]); });
  PrefixSum scan;
  scan.exclusive_sum(exec, starts, starts, count);
  for_each_index(
      "infall::analysis::list_addresses", exec, count, KOKKOS_LAMBDA(int item) {
        int next = starts[item];
        addresses.for_each(item, [&](int rank) {
          ranks[next] = rank;
          items[next++] = item;
        });
      });
  fence(exec);
}

}  // namespace

std::vector<int> places_among(Exec const& exec, std::uint64_t const* keys, int count,
                              std::vector<int> const& bounds) {
  Buffer<int> memory("infall::analysis::places");
  int* const places = memory.upload(exec, bounds);
  for_each_index(
      "infall::analysis::places", exec, static_cast<int>(bounds.size()), KOKKOS_LAMBDA(int k) {
        auto const bound = static_cast<std::uint64_t>(places[k]);
        places[k] = partition_point(0, count, [&](int i) { return keys[i] < bound; });
      });
  return memory.download(exec, bounds.size());
}

void Route::follow(int const* items, std::vector<std::uint64_t> counts) {
  items_ = items;
  leaving_ = std::move(counts);
  arriving_ = ranks_.transpose(leaving_);
  ranks_.together(
      [&] { arrivals_ = checked_count(std::reduce(arriving_.begin(), arriving_.end())); });
}

void Route::address(Span const* destinations, int count, bool includes_own_rank) {
  Addresses const addresses{destinations, ranks_.size(), includes_own_rank ? -1 : ranks_.rank()};
  int total = 0;
  ranks_.together([&] {
    if (count == 0) return;
    Sums<1> const sum =
        ReducePlan<Sums<1>>().reduce("infall::analysis::addresses", exec_, count, addresses);
    total = checked_count(static_cast<std::size_t>(sum.values[0]));
  });
  SortedKeys by_rank;
  by_rank.reserve(total);
  list_addresses(exec_, addresses, count, by_rank.keys(), by_rank.values());
  by_rank.sort(exec_, total,
               static_cast<int>(std::bit_width(static_cast<unsigned>(ranks_.size()))));
  copy_on_device(exec_, addressed_.reserve(total + 1), by_rank.values(), total * sizeof(int));

  std::vector<int> next_ranks(ranks_.size());
  std::iota(next_ranks.begin(), next_ranks.end(), 1);
  std::vector<int> const ends = places_among(exec_, by_rank.keys(), total, next_ranks);
  std::vector<std::uint64_t> counts(ends.size());
  std::adjacent_difference(ends.begin(), ends.end(), counts.begin());
  follow(addressed_.data(), std::move(counts));
}

}  // namespace infall::analysis
