#include "distributed/decomposition/homes.hpp"

#include <cstring>

#include "core/parallel.hpp"
#include "distributed/decomposition/decomposition.hpp"

namespace infall {

void number_rows(Exec const& exec, Label* labels, int count, std::uint64_t first_row) {
  for_each_index(
      "infall::domain::number_rows", exec, count,
      KOKKOS_LAMBDA(int i) { labels[i] = Label{first_row + i, first_row + i}; });
}

Homes::Homes(Communicator const& ranks, std::uint64_t own_rows)
    : ranks_(ranks), edges_(ranks.gather(own_rows)) {
  edges_.insert(edges_.begin(), 0);
  std::partial_sum(edges_.begin(), edges_.end(), edges_.begin());
}

int Homes::home_of(std::uint64_t row) const {
  return static_cast<int>(std::ranges::upper_bound(edges_, row) - edges_.begin() - 1);
}

Leavers Homes::find_strangers(Exec const& exec, Label const* labels, int count) const {
  Leavers strangers;
  download_each(exec, labels, count, [&](std::size_t k, Label const& label) {
    int const home = home_of(label.row);
    if (home == ranks_.rank()) return;
    strangers.rows.push_back(static_cast<int>(k));
    strangers.owners.push_back(home);
  });
  return strangers;
}

void Homes::deliver(Exec const& exec, Label const* labels, int count, void const* values,
                    std::size_t item_bytes, MakeRoom const& make_room) const {
  std::vector<std::uint64_t> rows(count);
  std::vector<std::uint64_t> leaving(ranks_.size());
  download_each(exec, labels, count, [&](std::size_t k, Label const& label) {
    rows[k] = label.row;
    ++leaving[home_of(label.row)];
  });

  // Each value travels behind its row.
  std::size_t const record_bytes = sizeof(std::uint64_t) + item_bytes;
  std::vector<char> records(count * record_bytes);
  {
    std::vector<char> own(count * item_bytes);
    copy_to_host(exec, own.data(), values, own.size());
    std::vector<std::uint64_t> next(leaving.size());
    std::exclusive_scan(leaving.begin(), leaving.end(), next.begin(), std::uint64_t{0});
    for (std::size_t k = 0; k < rows.size(); ++k) {
      char* const record = &records[next[home_of(rows[k])]++ * record_bytes];
      std::memcpy(record, &rows[k], sizeof rows[k]);
      std::memcpy(record + sizeof rows[k], &own[k * item_bytes], item_bytes);
    }
  }
  for (std::uint64_t& size : leaving) size *= record_bytes;
  records = ranks_.exchange(records, leaving);

  std::size_t const arrivals = records.size() / record_bytes;
  std::vector<char const*> by_row(edges_[ranks_.rank() + 1] - first_row());
  for (std::size_t k = 0; k < arrivals; ++k) {
    std::uint64_t row = 0;
    std::memcpy(&row, &records[k * record_bytes], sizeof row);
    by_row[row - first_row()] = &records[k * record_bytes + sizeof row];
  }
  auto* next = static_cast<char*>(make_room(arrivals));
  for (char const* const value : by_row) {
    if (value != nullptr) std::memcpy(std::exchange(next, next + item_bytes), value, item_bytes);
  }
}

}  // namespace infall
