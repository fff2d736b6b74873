#pragma once

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "tree/hierarchy.hpp"

namespace infall {

/// What the kernels of one pass report to the host.
struct Tally {
  using Count = unsigned long long;

  Count m2l;
  Count m2p;
  Count p2p;
  /// Two rows at one point without softening, plus one each, in the two halves; 0 if there are
  /// none.
  Count coincident;
  int not_finite;
  int is_overestimated;  ///< Whether any force came out far under what its error counted against.
  /// The blocks that each level's lists asked for, beyond one a node.
  int extra_blocks[max_levels];

  /// Adds the tally of another pass or rank.
  void include(Tally const& other) {
    m2l += other.m2l;
    m2p += other.m2p;
    p2p += other.p2p;
    coincident = std::max(coincident, other.coincident);
    not_finite |= other.not_finite;
    is_overestimated |= other.is_overestimated;
  }

  INFALL_FUNCTION void report_coincident(int row, int other_row) {
    Count const both = static_cast<Count>(max(row, other_row) + 1) << 32 |
                       static_cast<Count>(min(row, other_row) + 1);
    // Any pair will do. An atomic or volatile access here would make nvcc assume that a warp's
    // lanes drift apart, throughout the near field.
    if constexpr (device_is_host) {
      Kokkos::atomic_fetch_max(&coincident, both);
    } else {
      coincident = both;
    }
  }

  /// Lets kernels give up early: a heap of such particles would take quadratic time.
  [[nodiscard]] INFALL_FUNCTION bool has_coincident() const {
    using Read = std::conditional_t<device_is_host, Count const volatile, Count const>;
    return *static_cast<Read*>(&coincident) != 0;
  }

  template <class Real>
  INFALL_FUNCTION void check_finite(Quad<Real> const& field) {
    constexpr Real largest = sizeof(Real) == 4 ? 3e38 : 1e308;
    if (!(abs(field.x) + abs(field.y) + abs(field.z) + abs(field.w) < largest)) not_finite = 1;
  }
};

/// A tally in device memory.
class TallyKeeper {
 public:
  /// Enqueues its clearing.
  Tally* reset(Exec const& exec) {
    Tally* const tally = buffer_.reserve(1);
    for_each_index("infall::gravity::reset_tally", exec, 1, Clear{tally});
    return tally;
  }
  /// Waits for the device.
  [[nodiscard]] Tally read(Exec const& exec) const { return fetch(exec, buffer_.data()); }

  struct Clear {
    Tally* tally;
    INFALL_FUNCTION void operator()(int /*only*/) const { *tally = {}; }
  };

 private:
  Buffer<Tally> buffer_{"infall::gravity::tally"};
};

}  // namespace infall
