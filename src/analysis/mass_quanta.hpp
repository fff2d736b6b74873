#pragma once

#include <cmath>
#include <infall/error.hpp>
#include <infall/particles.hpp>
#include <numeric>

#include "core/ranks/communicator.hpp"

namespace infall::analysis {

/// Counts mass in whole quanta, whose sums have the same bits in any order. All ranks' particles
/// together make between 2^61 and 2^62 of them.
class MassQuanta {
 public:
  MassQuanta(Particles const& share, Communicator const& ranks)
      : MassQuanta(ranks.sum(std::accumulate(share.masses.begin(), share.masses.end(), 0.0))) {}
  explicit MassQuanta(double total) {
    if (!std::isfinite(total)) {
      throw InputError("the total mass overflows; use a larger unit of mass");
    }
    if (total > 0) exponent_ = 61 - std::ilogb(total);
  }

  [[nodiscard]] double quanta(double mass) const { return std::ldexp(mass, exponent_); }
  [[nodiscard]] double mass(double quanta) const { return std::ldexp(quanta, -exponent_); }
  /// A mass of 1 is 2 to this power of them.
  [[nodiscard]] int exponent() const { return exponent_; }

 private:
  int exponent_ = 0;
};

}  // namespace infall::analysis
