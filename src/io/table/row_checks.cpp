#include "io/table/row_checks.hpp"

#include <algorithm>
#include <cmath>

#include "io/refuse.hpp"
#include "io/table/columns.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

template <class Number>
std::uint64_t count_on_all_ranks(std::vector<Number> const& values, Number value,
                                 Communicator const& ranks) {
  return ranks.sum<std::uint64_t>(std::ranges::count(values, value));
}

}  // namespace

std::optional<double> read_epoch(Table& table, bool may_differ, Communicator const& ranks) {
  std::vector<std::string> const names = table.header();
  std::optional<double> time;
  if (names.size() != table.width()) return time;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!names_epoch(names[column])) continue;
    std::optional<Extent<double>> own;
    ranks.together([&] {
      for (table.rewind(); table.next();) {
        auto const value = table.number_if_any(column);
        if (value && std::isfinite(*value)) extend(own, *value);
      }
    });
    auto const all = ranks.combine(own);
    if (!all || (all->least != all->most && may_differ)) continue;
    if (all->least != all->most) {
      refuse(
          "the table holds several epochs: its column {} goes from {} to {}; keep the rows of one, "
          "or skip the column in --columns if all belong together",
          in_quotes(names[column]), all->least, all->most);
    }
    if (names_time(names[column])) time = all->least;
  }
  return time;
}

void check_ids_do_not_repeat(Particles const& particles, std::string const& columns,
                             Communicator const& ranks) {
  auto const ids = extent_of(particles.ids, ranks);
  // One id for all stands for none.
  if (!ids || ids->least == ids->most) return;
  for (std::uint64_t const id : {ids->least, ids->most}) {
    if (count_on_all_ranks(particles.ids, id, ranks) == 1) continue;
    refuse(
        "the id {} has several rows, as if the table held several epochs; keep the rows of one, or "
        "give --columns {} if all belong together",
        id, columns);
  }
}

void check_masses_are_not_ids(Particles const& particles, std::string const& columns,
                              Communicator const& ranks) {
  // Fewer than so many whole masses, such as 3, 4 and 5, are suspect only if they count the rows.
  constexpr double many_rows = 10;
  std::vector<double> const& masses = particles.masses;
  auto const is_not_id = [](double mass) { return std::floor(mass) != mass || mass >= 0x1p63; };
  if (ranks.any(std::ranges::any_of(masses, is_not_id))) return;
  auto const rows = static_cast<double>(ranks.sum<std::uint64_t>(masses.size()));
  auto const all = extent_of(masses, ranks);
  if (!all || rows < 3 || all->most - all->least < rows - 1) return;
  bool const count_rows = all->least <= 1 && all->most - all->least == rows - 1;
  if ((rows < many_rows && !count_rows) || count_on_all_ranks(masses, all->least, ranks) > 1 ||
      count_on_all_ranks(masses, all->most, ranks) > 1) {
    return;
  }
  refuse(
      "the masses would be the whole numbers from {} to {}, which look like ids; give --columns {} "
      "if they are masses, or else id in place of m, and --mass",
      all->least, all->most, columns);
}

}  // namespace infall::io
