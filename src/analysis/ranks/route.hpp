#pragma once

#include "core/ranks/exchange.hpp"
#include "primitives/plans.hpp"

namespace infall::analysis {

template <class T, class Element>
void pack_items(Exec const& exec, int const* items, int count, Element const& element, T* packed) {
  for_each_index(
      "infall::analysis::pack", exec, count,
      KOKKOS_LAMBDA(int k) { packed[k] = element(items != nullptr ? items[k] : k); });
}

template <class T>
void unpack_items(Exec const& exec, int const* items, int count, T const* packed, T* by_item) {
  for_each_index(
      "infall::analysis::unpack", exec, count,
      KOKKOS_LAMBDA(int k) { by_item[items[k]] = packed[k]; });
}

/// The elements of anything that can be indexed on the device.
template <class Array>
struct ElementOf {
  Array array;

  INFALL_FUNCTION auto operator()(int i) const { return array[i]; }
};

/// Which of a rank's items go to which ranks, from device to device. They arrive in the order of
/// their senders. All but the accessors are collective.
class Route {
 public:
  Route(Exec const& exec, Communicator const& ranks) : exec_(exec), ranks_(ranks) {}

  /// The first `counts[0]` of `items`, which must last, go to rank 0, the next to rank 1, and so
  /// on.
  void follow(int const* items, std::vector<std::uint64_t> counts);
  /// Each of `count` items goes to a run of ranks, which may go on past the last or start before
  /// the first, as on a ring.
  void address(Span const* destinations, int count, bool includes_own_rank);

  [[nodiscard]] int arrivals() const { return arrivals_; }

  /// Sends `element(item)`.
  template <class T, class Element>
  void send(Element const& element, T* arrived) const {
    if (ranks_.size() == 1) return pack_items(exec_, items_, arrivals_, element, arrived);
    int const* items = items_;
    Transit transit(ranks_);
    exchange_with_all(
        exec_, transit, in_bytes(leaving_, sizeof(T)), in_bytes(arriving_, sizeof(T)),
        [&](int rank, char* room) {
          pack_items(exec_, items, static_cast<int>(leaving_[rank]), element,
                     reinterpret_cast<T*>(room));
          items += leaving_[rank];
        },
        [&](int rank, char const* bytes) {
          copy_on_device(exec_, arrived, bytes, arriving_[rank] * sizeof(T));
          arrived += arriving_[rank];
        });
    fence(exec_);
  }

  /// Takes an answer for each arrival back to its item, which must have gone to only one rank.
  template <class T>
  void reply(T const* answers, T* by_item) const {
    int const* items = items_;
    Transit transit(ranks_);
    exchange_with_all(
        exec_, transit, in_bytes(arriving_, sizeof(T)), in_bytes(leaving_, sizeof(T)),
        [&](int rank, char* room) {
          copy_on_device(exec_, room, answers, arriving_[rank] * sizeof(T));
          answers += arriving_[rank];
        },
        [&](int rank, char const* bytes) {
          unpack_items(exec_, items, static_cast<int>(leaving_[rank]),
                       reinterpret_cast<T const*>(bytes), by_item);
          items += leaving_[rank];
        });
    fence(exec_);
  }

 private:
  static Transit::Sizes in_bytes(std::vector<std::uint64_t> counts, std::size_t item_bytes) {
    for (std::uint64_t& count : counts) count *= item_bytes;
    return counts;
  }

  Exec exec_;
  Communicator ranks_;
  int const* items_ = nullptr;
  std::vector<std::uint64_t> leaving_;
  std::vector<std::uint64_t> arriving_;
  int arrivals_ = 0;
  Buffer<int> addressed_{"infall::analysis::addressed"};
};

/// Where each of the `bounds` would go among sorted keys on the device.
std::vector<int> places_among(Exec const& exec, std::uint64_t const* keys, int count,
                              std::vector<int> const& bounds);

}  // namespace infall::analysis
