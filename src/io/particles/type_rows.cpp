#include "io/particles/type_rows.hpp"

#include <array>

namespace infall::io {

TypeRows count_types(Particles const& particles, Grouping grouping, Communicator const& ranks) {
  constexpr std::size_t gadget_types = 6;
  auto const stored = [grouping](int type) { return stored_type(type, grouping); };
  std::array<std::uint64_t, 256> counts{};
  for (std::size_t row = 0; row < particles.size(); ++row) {
    ++counts[stored(particles.type(row))];
  }

  TypeRows rows{.totals = std::vector<std::uint64_t>(counts.size()),
                .own = std::vector<Share>(counts.size()),
                .place = place_of(particles.size(), ranks),
                .is_sorted = !ranks.any(!std::ranges::is_sorted(particles.types, {}, stored))};
  std::size_t highest = 0;
  int rank = 0;
  for (auto const& theirs : ranks.gather(counts)) {
    for (std::size_t type = 0; type < counts.size(); ++type) {
      if (rank == ranks.rank()) rows.own[type] = {rows.totals[type], counts[type]};
      if (theirs[type] == 0) continue;
      rows.totals[type] += theirs[type];
      rows.is_sorted = rows.is_sorted && type >= highest;
      highest = std::max(highest, type);
    }
    ++rank;
  }
  rows.totals.resize(std::max(gadget_types, highest + 1));
  rows.own.resize(rows.totals.size());
  return rows;
}

bool has_own_ids(Particles const& particles, Communicator const& ranks) {
  std::uint64_t row = place_of(particles.size(), ranks).first;
  return ranks.any(
      std::ranges::any_of(particles.ids, [&](std::uint64_t id) { return id != row++; }));
}

}  // namespace infall::io
