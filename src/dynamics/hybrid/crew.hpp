#pragma once

#include <scalar.hpp>

namespace infall::hybrid {

/// The threads that move one cluster: a whole team, which is a warp, or one thread alone. All take
/// the same decisions, from what `each` has left in memory.
struct Crew {
  Kokkos::TeamPolicy<Exec>::member_type const* team = nullptr;

  /// Shares out `visit(i)` for i in [0, count). No call may read what another writes.
  template <class Visit>
  INFALL_FUNCTION void each(int count, Visit const& visit) const {
    int const stride = team != nullptr ? team->team_size() : 1;
    if (team != nullptr) team->team_barrier();
    for (int i = team != nullptr ? team->team_rank() : 0; i < count; i += stride) visit(i);
    if (team != nullptr) team->team_barrier();
  }

  template <class Action>
  INFALL_FUNCTION void once(Action const& action) const {
    each(1, [&](int /*only*/) { action(); });
  }
};

}  // namespace infall::hybrid
