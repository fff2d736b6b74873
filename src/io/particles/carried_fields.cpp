#include "io/particles/carried_fields.hpp"

#include <cstring>
#include <utility>

#include "io/particles/type_rows.hpp"

namespace infall::io {
namespace {

using IdList = std::vector<std::uint64_t>;

IdList ids_of_type(Particles const& particles, std::size_t type, Place const& place) {
  IdList ids;
  for_each_of_type(particles, type, Grouping::all,
                   [&](std::size_t row) { ids.push_back(global_id(particles, row, place)); });
  return ids;
}

template <class Key>
std::vector<std::size_t> stable_order(std::size_t count, Key key) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t row) { return std::pair(key(row), row); });
  return order;
}

/// Takes rows to the rank that their id names, where equal ids of two lists can meet.
struct Route {
  Route(IdList const& ids, Communicator const& ranks)
      : order(stable_order(ids.size(), [&](std::size_t row) { return ids[row] % ranks.size(); })),
        leaving(ranks.size()) {
    for (std::size_t const row : order) {
      arrived.push_back(ids[row]);
      ++leaving[ids[row] % ranks.size()];
    }
    arriving = ranks.transpose(leaving);
    arrived = ranks.exchange(arrived, leaving);
    by_id = stable_order(arrived.size(), [&](std::size_t row) { return arrived[row]; });
  }

  std::vector<std::size_t> order;  ///< The rows, as they are sent.
  IdList leaving, arriving;        ///< Counts by rank.
  IdList arrived;
  std::vector<std::size_t> by_id;  ///< Sorts those.
};

std::vector<char> look_up(ExtraField const& field, Route const& known, Route const& wanted,
                          Communicator const& ranks) {
  std::size_t const width = field.row_bytes();
  std::vector<char> sent(field.bytes.size());
  for (std::size_t k = 0; k < known.order.size(); ++k) {
    std::memcpy(&sent[k * width], &field.bytes[known.order[k] * width], width);
  }
  std::vector<char> held(known.arrived.size() * width);
  ranks.exchange_bytes(width, sent.data(), known.leaving, held.data(), known.arriving);

  // Each known row answers once, so that repeated ids pair up in order.
  std::vector<char> answers(wanted.arrived.size() * width);
  auto next = known.by_id.begin();
  for (std::size_t const row : wanted.by_id) {
    while (next != known.by_id.end() && known.arrived[*next] < wanted.arrived[row]) ++next;
    if (next == known.by_id.end() || known.arrived[*next] != wanted.arrived[row]) continue;
    std::memcpy(&answers[row * width], &held[*next++ * width], width);
  }

  sent.resize(wanted.order.size() * width);
  ranks.exchange_bytes(width, answers.data(), wanted.arriving, sent.data(), wanted.leaving);
  std::vector<char> bytes(sent.size());
  for (std::size_t k = 0; k < wanted.order.size(); ++k) {
    std::memcpy(&bytes[wanted.order[k] * width], &sent[k * width], width);
  }
  return bytes;
}

}  // namespace

CarriedFields::CarriedFields(Snapshot& input) : fields_(std::exchange(input.fields, {})) {
  for (ExtraField const& field : fields_) {
    if (ids_.contains(field.type)) continue;
    ids_[field.type] = ids_of_type(input.particles, field.type, {input.first_row, input.total});
  }
}

void CarriedFields::attach(Snapshot& snapshot, Communicator const& ranks) const {
  if (fields_.empty()) return;
  snapshot.fields = fields_;
  Place const place = place_of(snapshot.particles.size(), ranks);
  for (auto const& [type, ids] : ids_) {
    IdList const present = ids_of_type(snapshot.particles, type, place);
    if (!ranks.any(present != ids)) continue;
    Route const known(ids, ranks);
    Route const wanted(present, ranks);
    for (ExtraField& field : snapshot.fields) {
      if (field.type == type) field.bytes = look_up(field, known, wanted, ranks);
    }
  }
}

}  // namespace infall::io
