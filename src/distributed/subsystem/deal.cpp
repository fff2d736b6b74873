#include "distributed/subsystem/deal.hpp"

#include "gravity/device_particles.hpp"

namespace infall {

void Deal::plan(int count, std::span<double const> work) {
  auto const runs = static_cast<int>(work.size());
  double own = 0;
  for (int run = 0; run < runs; ++run) own += work[run] * part_of(count, run, runs).count;
  struct Held {
    double work;
    std::int64_t count;
  };
  double total = 0;
  double before = 0;
  total_count_ = 0;
  int other = 0;
  for (Held const& held : ranks_.gather(Held{own, count})) {
    if (other++ == ranks_.rank()) before = total;
    total += held.work;
    total_count_ += held.count;
  }
  double const share = total / ranks_.size();

  given_.assign(ranks_.size(), 0);
  for (int run = 0; run < runs; ++run) {
    int const items = part_of(count, run, runs).count;
    given_[std::min(static_cast<int>(before / share), ranks_.size() - 1)] += items;
    before += work[run] * items;
  }
  taken_ = ranks_.transpose(given_);
  ranks_.together([&] { dealt_count_ = checked_count(std::reduce(taken_.begin(), taken_.end())); });
}

void Deal::exchange(AnyColumn& column, Transit::Sizes sent, Transit::Sizes received) {
  if (ranks_.size() == 1) return;
  std::size_t const arriving = std::reduce(received.begin(), received.end());
  for (Transit::Sizes* sizes : {&sent, &received}) {
    for (std::uint64_t& size : *sizes) size *= column.item_bytes();
  }
  std::size_t const bytes = std::reduce(sent.begin(), sent.end());
  copy_on_device(exec_, transit_.outgoing(bytes), column.bytes(), bytes);
  transit_.start(exec_, sent, received);
  transit_.finish(exec_);
  transit_.drain();

  column.reserve(exec_, arriving);
  auto* next = static_cast<char*>(column.bytes());
  for (int other = 0; other < ranks_.size(); next += received[other++]) {
    copy_on_device(exec_, next, transit_.from(other), received[other]);
  }
}

}  // namespace infall
