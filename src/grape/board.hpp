#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "core/device_choice.hpp"
#include "dynamics/hermite/sum/derivative_sum.hpp"
#include "grape/boundary.hpp"

namespace infall::grape {

/// The derivative sum, behind checks of the counts and the order of calls that clients give.
class Board {
 public:
  Board(hermite::Derivative derivative, hermite::Arithmetic arithmetic)
      : sum_(derivative, arithmetic) {}

  void set_source(int address, hermite::Source const& source) {
    sum_.set_source(checked("the address", address, slot_limit - 1), source);
    slots_ = std::max(slots_, address + 1);
  }
  [[nodiscard]] hermite::Source source(int address) const { return sum_.source(stored(address)); }

  void predict(double time) { sum_.predict(time); }
  [[nodiscard]] hermite::Target predicted(int address) const {
    return sum_.predicted(stored(address));
  }

  /// `target(i)` makes the i-th target.
  template <class MakeTarget>
  void start(int ni, int nj, double eps2, MakeTarget const& target) {
    targets_.resize(checked("ni", ni, target_limit));
    for (int i = 0; i < ni; ++i) targets_[i] = target(i);
    if (ni == 0) return;
    enter_runtime();
    sum_.start(targets_, checked("nj", nj, slot_limit), checked_softening("eps2", eps2));
  }

  /// For the first `ni` targets of the last start.
  [[nodiscard]] std::span<hermite::Result const> finish(int ni) {
    if (ni == 0) return {};
    if (ni < 0 || ni > started()) {
      throw InputError("ni is " + std::to_string(ni) + ", but sums were started for " +
                       std::to_string(started()) + " targets");
    }
    enter_runtime();
    return sum_.finish().first(ni);
  }

  [[nodiscard]] std::span<int const> neighbours(int ipipe) {
    enter_runtime();
    return sum_.neighbours(checked("ipipe", ipipe, started() - 1));
  }

 private:
  static constexpr int slot_limit = hermite::DerivativeSum::slot_limit;
  static constexpr int target_limit = 1 << 24;

  [[nodiscard]] int started() const { return static_cast<int>(targets_.size()); }
  [[nodiscard]] int stored(int address) const {
    return checked("the address", address, slots_ - 1);
  }

  hermite::DerivativeSum sum_;
  std::vector<hermite::Target> targets_;
  int slots_ = 0;
};

}  // namespace infall::grape
