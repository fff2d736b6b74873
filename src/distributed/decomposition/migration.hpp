#pragma once

#include <span>

#include "core/columns.hpp"
#include "core/ranks/transit.hpp"
#include "distributed/decomposition/decomposition.hpp"

namespace infall {

/// Moves particles between ranks, at a cost that follows the number that move.
class Migration {
 public:
  Migration(Exec const& exec, Communicator const& ranks)
      : exec_(exec), ranks_(ranks), transit_(ranks) {}

  /// Collective. Takes the leavers out of columns of `count` rows. Arrivals, and then the last
  /// rows, fill the gaps. Returns the new count.
  int move(Leavers const& leavers, std::span<AnyColumn* const> columns, int count);

 private:
  Exec exec_;
  Communicator ranks_;
  Transit transit_;
  Buffer<int> rows_{"infall::migration::rows"};
};

}  // namespace infall
