#pragma once

#include "ensemble/kernels/schedule.hpp"
#include "ensemble/monitors/all.hpp"
#include "ensemble/record.hpp"

namespace infall::ensemble {

/// What the systems of a launch add to, atomically.
struct Counters {
  unsigned long long log_asked;  ///< Doubles, with those that found no room.
  unsigned long long log_end;    ///< Set by the first that found none.
  unsigned long long midway;     ///< Systems that have logged only some of a step's events.
  unsigned long long steps;
};

/// One launch.
struct Job {
  double* records;
  int record_size;
  Layout layout;    ///< Of the bodies that are left.
  int const* rows;  ///< Of the running systems.
  int running;
  int team_width;
  int steps;  ///< The most that a system tries.
  bool is_for_midway;
  double target;

  double gravitational_constant;
  Physics physics;
  Monitors monitors;
  bool transits;
  bool occultations;
  bool watches_steps;  ///< Whether any of the last three is in use.
  Schedule schedule;

  double* log;
  unsigned long long log_capacity;
  Counters* counters;
};

/// What the time loop keeps in registers. record.hpp explains the fields.
struct Clock {
  Real direction;
  Real start;
  Real time;
  Real time_low;
  Real steps;
  Real due;
  Real status;
  Real time_scale;
  Real growth;
  Real growth_sum;
  /// Times that differ by less than this are the same but for rounding.
  Real slack;

  /// How far ahead a time is.
  [[nodiscard]] INFALL_FUNCTION Real until(Real then) const {
    return ((then - time) - time_low) * direction;
  }
  [[nodiscard]] INFALL_FUNCTION Real after(Real h) const { return time + (time_low + h); }
  [[nodiscard]] INFALL_FUNCTION Real elapsed() const { return abs(time - start); }

  /// Kahan's sum, so that the time does not drift over many steps.
  INFALL_FUNCTION void tick(Flag chosen, Real h) {
    Real const later = after(h);
    time_low = choose(chosen, (time_low + h) - (later - time), time_low);
    time = choose(chosen, later, time);
    steps = steps + one_if(chosen);
  }
};

/// The systems of a lane group, in memory. All but the time loop works on this, so that it is
/// compiled once for any number of bodies.
struct Group : Passage {
  Job job;
  Real row;
  Real record;     ///< Its place in `job.records`.
  Flag is_loaded;  ///< False in a lane that only keeps the others company.
  Real reached;
  Clock clock;
  Coordinates<AnyCrew, Real> base;  ///< At the clock's time.
  Frame glimpse;                    ///< Part of a step further on.

  Real logged;
  Real seen;       ///< Events of this step so far.
  Flag is_paused;  ///< An event found the log full.
};

/// Sets `group.glimpse` a time `h` past the base, by a step that is then thrown away. Returns
/// where that was resolved. A system that has stopped stays as its monitors saw it.
template <class Method, bool IsReal = Corrected<Method>>
INFALL_OUTLINED Flag glance(Group& group, Real h) {
  Coordinates<AnyCrew, Real> later;
  Verdict verdict{};
  if constexpr (IsReal) {
    verdict = Method::real_step(group.system, group.base, later, h, group.clock.status == 0.0);
  } else {
    verdict = Method::step(group.system, group.base, later, h);
  }
  Real sum = 0.0;
  Method::observe(group.system, later, [&](int k, Triple<Real> const& x, Triple<Real> const& v) {
    group.glimpse.x[k] = x;
    group.glimpse.v[k] = v;
    sum = sum + dot(x, v);
  });
  Flag const is_finite = abs(group.system.crew.sum(sum)) < HUGE_VAL;
  return is_finite && !verdict.is_unresolved;
}

}  // namespace infall::ensemble
