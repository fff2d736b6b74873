#pragma once

#include "gravity/direct/double_pairs.hpp"

namespace infall {

/// Ewald's (1921) sum in double, to about 1e-11 of the total mass over the side squared. The split
/// is so sharp that the sum in real space needs only each source's nearest image, which is also the
/// only one that is softened.
class EwaldSum {
 public:
  EwaldSum(Exec const& exec, Box<double> const& box);

  /// Computes their structure factors.
  void set_sources(Exec const& exec, Bodies const& sources);
  /// `pairs` must have those sources, and the user's units.
  void sum(Exec const& exec, DoublePairs const& pairs, PartialSums const& out) const;

  /// Wave vectors 2 pi (x, y, z) / sides, with z counting on from the first.
  struct WaveRun {
    static constexpr int length = 12;
    int x, y, first_z;
  };
  struct Complex {
    double re, im;
  };
  struct Lattice {
    Triple<double> sides;
    double alpha;
    WaveRun const* runs;
    int run_count;
  };

 private:
  Lattice lattice_;
  double own_images_;  ///< What a unit mass's images add to its own potential.
  Buffer<WaveRun> runs_{"infall::ewald::waves"};
  Buffer<Complex> partial_factors_{"infall::ewald::factors"};
  Buffer<Complex> factors_{"infall::ewald::factors"};
};

}  // namespace infall
