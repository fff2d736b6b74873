#pragma once

// On several ranks, each makes the whole set and gives its share. Tests use CHECK, not REQUIRE, so
// that a rank that fails does not leave the others waiting.

#include <infall/ranks.hpp>

#include "core/ranks/communicator.hpp"
#include "solver/reference.hpp"

namespace infall::test {

/// Unequal, and empty for rank 1.
template <class T>
std::vector<T> share_for(Ranks const& ranks, std::vector<T> const& all) {
  if (ranks.size() == 1) return all;
  if (ranks.rank() == 1) return {};
  Share const share = share_of(all.size(), std::max(ranks.rank() - 1, 0), ranks.size() - 1);
  auto const first = all.begin() + static_cast<std::ptrdiff_t>(share.first);
  return {first, first + static_cast<std::ptrdiff_t>(share.count)};
}

inline Particles share_for(Ranks const& ranks, Particles const& all) {
  return {share_for(ranks, all.positions),  share_for(ranks, all.masses),
          share_for(ranks, all.velocities), share_for(ranks, all.softenings),
          share_for(ranks, all.ids),        share_for(ranks, all.types)};
}

/// The larger of the 99th percentiles for accelerations and potentials, over all ranks.
inline double error_of(Communicator const& ranks, std::vector<Force> const& own,
                       Particles const& all, SolverOptions const& options) {
  std::vector<Force> const forces = ranks.concatenate(own);
  if (forces.size() != all.size()) return 1;
  Errors const errors = errors_of(forces, all, options, 300);
  return std::max(errors.p99, errors.potential_p99);
}

}  // namespace infall::test
