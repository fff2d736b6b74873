#pragma once

#include <infall/solver.hpp>
#include <optional>

#include "core/bodies.hpp"
#include "core/ranks/communicator.hpp"
#include "primitives/plans.hpp"

namespace infall {

/// Ranges of keys along a curve through a cube, one for each rank.
struct KeyRanges {
  Box<double> frame{};
  std::vector<std::uint64_t> splitters;  ///< Empty until they are chosen.
};

/// Particles that are to leave a rank.
struct Leavers {
  std::vector<int> rows;    ///< Ascending.
  std::vector<int> owners;  ///< Empty if they just vanish.
};

/// Which rank owns which part of space.
class Decomposition {
 public:
  Decomposition(Exec const& exec, Communicator const& ranks, Curve curve)
      : exec_(exec), ranks_(ranks), curve_(curve) {}

  /// Collective. Gives the ranks equal `work`, where a particle counts for at least 1.
  void balance(Bodies const& bodies, float const* work, std::optional<Box<double>> const& box);
  void adopt(KeyRanges ranges);
  [[nodiscard]] KeyRanges const& ranges() const { return ranges_; }

  /// Those that belong to other ranks.
  Leavers find_leavers(Bodies const& bodies);

 private:
  Exec exec_;
  Communicator ranks_;
  Curve curve_;
  KeyRanges ranges_;
  IndexList strangers_;
  Buffer<std::uint64_t> splitters_{"infall::decomposition::splitters"};
  Buffer<Quad<double>> sample_{"infall::decomposition::sample"};
  Buffer<std::uint64_t> keys_{"infall::decomposition::sample"};
  Buffer<int> owners_{"infall::decomposition::owners"};
};

}  // namespace infall
