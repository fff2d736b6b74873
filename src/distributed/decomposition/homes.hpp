#pragma once

#include <functional>

#include "core/columns.hpp"
#include "core/label.hpp"
#include "core/ranks/communicator.hpp"

namespace infall {

struct Leavers;

/// Labels consecutive rows, whose ids are their numbers.
void number_rows(Exec const& exec, Label* labels, int count, std::uint64_t first_row);

/// Which rank gave which rows of the input, and so gets their results.
class Homes {
 public:
  /// Gives room on the host for a number of values.
  using MakeRoom = std::function<void*(std::size_t)>;

  /// Collective.
  Homes(Communicator const& ranks, std::uint64_t own_rows);

  [[nodiscard]] std::uint64_t first_row() const { return edges_[ranks_.rank()]; }
  [[nodiscard]] std::uint64_t total_rows() const { return edges_.back(); }

  /// Collective. Takes a value and a label on the device for each of `count` particles, and gives
  /// each rank the values of its rows, in order, leaving out rows that no rank has.
  void deliver(Exec const& exec, Label const* labels, int count, void const* values,
               std::size_t item_bytes, MakeRoom const& make_room) const;
  /// Not collective. The particles whose rows are another rank's.
  [[nodiscard]] Leavers find_strangers(Exec const& exec, Label const* labels, int count) const;

 private:
  [[nodiscard]] int home_of(std::uint64_t row) const;

  Communicator ranks_;
  std::vector<std::uint64_t> edges_;
};

}  // namespace infall
