#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/buffer.hpp"
#include "core/ranks/communicator.hpp"

namespace infall {

/// Messages between the device memories of ranks: direct if MPI can reach that memory, and
/// otherwise through pinned host buffers.
class Transit {
 public:
  /// A number of bytes for each rank.
  using Sizes = std::vector<std::uint64_t>;

  explicit Transit(Communicator const& ranks);

  /// Device memory for all that is to be sent, end to end in rank order. Waits for earlier sends.
  char* outgoing(std::size_t bytes);
  /// Waits for the device, and starts the messages. What a rank has for itself is not sent.
  void start(Exec const& exec, Sizes const& sent, Sizes const& received);
  void advance();
  /// Waits until the arrivals are on the device.
  void finish(Exec const& exec);
  /// On the device, until the next `outgoing`.
  [[nodiscard]] char const* from(int rank) const;
  /// All but its own, end to end in rank order.
  [[nodiscard]] void const* all_arrivals() const { return incoming_.data(); }
  /// Waits until all that was sent has left.
  void drain();
  void release_memory();

 private:
  Communicator ranks_;
  bool is_staged_;
  Allocation outgoing_{"infall::transit::outgoing"};
  Allocation incoming_{"infall::transit::incoming"};
  Allocation staged_outgoing_{"infall::transit::outgoing", Allocation::Place::pinned_host};
  Allocation staged_incoming_{"infall::transit::incoming", Allocation::Place::pinned_host};
  std::vector<char const*> arrivals_;
  std::size_t incoming_bytes_ = 0;
  Communicator::Messages sends_;
  Communicator::Messages receipts_;
};

}  // namespace infall
