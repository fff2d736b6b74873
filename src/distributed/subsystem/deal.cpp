#include "distributed/subsystem/deal.hpp"

#include "gravity/device_particles.hpp"

namespace infall {
namespace {

std::uint64_t overlap(Share a, Share b) {
  std::uint64_t const first = std::max(a.first, b.first);
  return std::max(std::min(a.first + a.count, b.first + b.count), first) - first;
}

}  // namespace

void Deal::plan(int count) {
  std::vector<Share> held;
  total_count_ = 0;
  for (std::uint64_t const own : ranks_.gather<std::uint64_t>(count)) {
    held.push_back({total_count_, own});
    total_count_ += own;
  }
  auto const dealt = [&](int rank) { return share_of(total_count_, rank, ranks_.size()); };
  dealt_count_ = checked_count(dealt(ranks_.rank()).count);
  given_.clear();
  taken_.clear();
  for (int other = 0; other < ranks_.size(); ++other) {
    given_.push_back(overlap(held[ranks_.rank()], dealt(other)));
    taken_.push_back(overlap(held[other], dealt(ranks_.rank())));
  }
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
