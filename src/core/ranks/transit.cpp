#include "core/ranks/transit.hpp"

#include <numeric>

#include "core/device_choice.hpp"

namespace infall {

bool is_mpi_gpu_aware() {
  return !device_is_host && !uses_memory_pool && Communicator::takes_device_memory();
}

Transit::Transit(Communicator const& ranks)
    : ranks_(ranks),
      is_staged_(!device_is_host && ranks.size() > 1 && !is_mpi_gpu_aware()),
      sends_(ranks),
      receipts_(ranks) {}

char* Transit::outgoing(std::size_t bytes) {
  drain();
  return static_cast<char*>(outgoing_.reserve_with_headroom(bytes));
}

void Transit::start(Exec const& exec, Sizes const& sent, Sizes const& received) {
  int const own = ranks_.rank();
  std::size_t const before = std::reduce(sent.begin(), sent.begin() + own);
  std::size_t const after = std::reduce(sent.begin() + own + 1, sent.end());
  incoming_bytes_ = std::reduce(received.begin(), received.end()) - received[own];
  auto const* const packed = static_cast<char const*>(outgoing_.data());
  auto* const arrived = static_cast<char*>(incoming_.reserve_with_headroom(incoming_bytes_));

  // Copies leave the device free for another rank.
  Communicator::Turn::Pause const pause;
  // The parts before and after this rank's own.
  char const* parts[] = {packed, packed + before + sent[own]};
  char* destination = arrived;
  if (is_staged_) {
    auto* const staged = static_cast<char*>(staged_outgoing_.reserve_with_headroom(before + after));
    copy_to_host(exec, staged, parts[0], before);
    copy_to_host(exec, staged + before, parts[1], after);
    parts[0] = staged;
    parts[1] = staged + before;
    destination = static_cast<char*>(staged_incoming_.reserve_with_headroom(incoming_bytes_));
  }
  if (ranks_.size() > 1) fence(exec);

  arrivals_.assign(ranks_.size(), packed + before);
  std::size_t offset = 0;
  for (int other = 0; other < ranks_.size(); ++other) {
    if (other == own) continue;
    arrivals_[other] = arrived + offset;
    receipts_.receive(other, destination + offset, received[other]);
    offset += received[other];
    char const*& next = parts[other < own ? 0 : 1];
    sends_.send(other, next, sent[other]);
    next += sent[other];
  }
}

void Transit::advance() {
  receipts_.advance();
  sends_.advance();
}

void Transit::finish(Exec const& exec) {
  Communicator::Turn::Pause const pause;
  receipts_.wait();
  if (is_staged_) copy_to_device(exec, incoming_.data(), staged_incoming_.data(), incoming_bytes_);
}

char const* Transit::from(int rank) const { return arrivals_[rank]; }

void Transit::drain() { sends_.wait(); }

void Transit::release_memory() {
  drain();
  for (Allocation* memory : {&outgoing_, &incoming_, &staged_outgoing_, &staged_incoming_}) {
    memory->release();
  }
}

}  // namespace infall
