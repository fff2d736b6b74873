// What Communicator does without calling MPI itself.

#include "core/ranks/communicator.hpp"

#include <cstring>
#include <infall/error.hpp>
#include <new>

namespace infall {

void Communicator::together(std::function<void()> const& work) const {
  if (size_ == 1) return work();
  enum class Ending : std::uint8_t { done, bad_input, failure };
  Ending ending = Ending::failure;
  std::string message;
  try {
    work();
    ending = Ending::done;
  } catch (InputError const& error) {
    ending = Ending::bad_input;
    message = error.what();
  } catch (std::bad_alloc const&) {
    message = "the host is out of memory; use fewer particles or more nodes";
  } catch (std::exception const& error) {
    message = error.what();
  }

  std::vector<Ending> const endings = gather(ending);
  for (int other = 0; other < size_; ++other) {
    if (endings[other] == Ending::done) continue;
    broadcast(message, other);
    if (endings[other] == Ending::bad_input) throw InputError(message);
    throw Error(message);
  }
}

Communicator::Turn::Turn(Communicator const& ranks, int holder, std::function<void()> settle)
    : ranks_(ranks), holder_(holder), settle_(std::move(settle)) {
  take();
  present_turn = this;
}

Communicator::Turn::~Turn() {
  present_turn = nullptr;
  give_up();
}

Communicator::Turn::Pause::Pause() : paused_(present_turn) {
  if (paused_ == nullptr) return;
  paused_->settle_();
  paused_->give_up();
  present_turn = nullptr;
}

Communicator::Turn::Pause::~Pause() {
  if (paused_ == nullptr) return;
  paused_->take();
  present_turn = paused_;
}

void Communicator::sum_each(std::vector<double>& values) const {
  if (size_ == 1) return;
  // Each rank adds up a part of the values, so that none has to receive all from all.
  std::vector<std::uint64_t> counts(size_);
  for (int other = 0; other < size_; ++other)
    counts[other] = share_of(values.size(), other, size_).count;
  std::vector<double> const parts = exchange(values, counts);
  std::vector<double> sums(counts[rank_]);
  for (std::size_t k = 0; k < parts.size(); ++k) sums[k % sums.size()] += parts[k];
  values = concatenate(sums);
}

void Communicator::broadcast(std::string& text, int root) const {
  std::uint64_t length = text.size();
  broadcast(length, root);
  text.resize(length);
  broadcast_bytes(text.data(), length, root);
}

void Communicator::exchange_bytes(std::size_t item_bytes, void const* sent,
                                  std::span<std::uint64_t const> sent_counts, void* received,
                                  std::span<std::uint64_t const> received_counts) const {
  Messages messages(*this);
  auto const* from = static_cast<char const*>(sent);
  auto* to = static_cast<char*>(received);
  for (int other = 0; other < size_; ++other) {
    std::size_t const leaving = sent_counts[other] * item_bytes;
    std::size_t const arriving = received_counts[other] * item_bytes;
    if (other != rank_) {
      messages.receive(other, to, arriving);
      messages.send(other, from, leaving);
    } else if (leaving > 0) {
      std::memcpy(to, from, leaving);
    }
    from += leaving;
    to += arriving;
  }
  messages.wait();
}

}  // namespace infall
