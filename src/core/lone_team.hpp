#pragma once

// One team of threads, for work that is too small to be worth a launch for each of its stages.

#include <span>
#include <tuning.hpp>

#include "core/parallel.hpp"

namespace infall {

/// Enqueues `body(member)` for each member of one Kokkos team.
template <class Body>
void in_lone_team(char const* label, Exec const& exec, Body const& body) {
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<tuning::lone_team_size>>;
  Kokkos::parallel_for(
      label,
      Kokkos::Experimental::require(Policy(exec, 1, tuning::lone_team_size),
                                    Kokkos::Experimental::WorkItemProperty::HintLightWeight),
      body);
}

template <class Body>
struct OverSpan {
  Body body;
  int first;

  INFALL_FUNCTION void operator()(int i) const { body(first + i); }
};

template <class Body>
struct OverStages {
  static constexpr int most = 8;

  Body body;
  int count;
  Span stages[most];

  template <class Member>
  INFALL_FUNCTION void operator()(Member const& member) const {
    for (int stage = 0; stage < count; ++stage) {
      Span const span = stages[stage];
      for (int i = member.team_rank(); i < span.count; i += member.team_size()) {
        body(span.first + i);
      }
      member.team_barrier();
    }
  }
};

/// Enqueues `body(i)` for the indices of each stage in turn, a thread each. No stage may be larger
/// than the one before it. The small ones share a launch.
template <class Body>
void for_each_in_stages(char const* label, Exec const& exec, std::span<Span const> stages,
                        Body const& body) {
  while (stages.size() > OverStages<Body>::most ||
         (!stages.empty() && stages.front().count > tuning::lone_team_size)) {
    for_each_index(label, exec, stages.front().count, OverSpan<Body>{body, stages.front().first});
    stages = stages.subspan(1);
  }
  if (stages.empty()) return;
  OverStages<Body> rest{body, static_cast<int>(stages.size()), {}};
  std::ranges::copy(stages, rest.stages);
  in_lone_team(label, exec, rest);
}

}  // namespace infall
