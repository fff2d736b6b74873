#pragma once

#include "core/columns.hpp"
#include "core/ranks/transit.hpp"

namespace infall {

/// Shares the work of a list equally between the ranks, keeping its order, and takes it back. All
/// members but the counts are collective.
class Deal {
 public:
  Deal(Exec const& exec, Communicator const& ranks) : exec_(exec), ranks_(ranks), transit_(ranks) {}

  /// For a list of which this rank has `count` items. Those are in equal runs, which stay whole,
  /// and `work` is that of one item of each run.
  void plan(int count, std::span<double const> work);
  [[nodiscard]] int dealt_count() const { return dealt_count_; }
  [[nodiscard]] std::uint64_t total_count() const { return total_count_; }

  /// Replaces the items that this rank had by those that it is dealt.
  void deal(AnyColumn& column) { exchange(column, given_, taken_); }
  void take_back(AnyColumn& column) { exchange(column, taken_, given_); }

 private:
  void exchange(AnyColumn& column, Transit::Sizes sent, Transit::Sizes received);

  Exec exec_;
  Communicator ranks_;
  Transit transit_;
  int dealt_count_ = 0;
  std::uint64_t total_count_ = 0;
  /// The items for each rank, and from each.
  Transit::Sizes given_;
  Transit::Sizes taken_;
};

}  // namespace infall
