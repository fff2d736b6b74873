#pragma once

// The device's log. A system whose event finds it full leaves its step untaken. Once the log is
// drained it takes the step again, with the same result, and skips the events that it had logged.

#include <atomic_sum.hpp>

#include "ensemble/kernels/job.hpp"

namespace infall::ensemble {

/// The same in all lanes of a crew.
struct Finding {
  EventKind kind;
  Real time;
  Real body = -1.0;
  Real other = -1.0;
  Real distance = 0.0;
  Real speed = 0.0;
  Frame const* frame = nullptr;
};

INFALL_FUNCTION void store_vector(Flag chosen, double* array, Real at, Triple<Real> const& vector) {
  doubles::store(chosen, array, at, vector.x);
  doubles::store(chosen, array + 1, at, vector.y);
  doubles::store(chosen, array + 2, at, vector.z);
}

/// Logs an event of the chosen systems, or else pauses them.
INFALL_OUTLINED void append(Group& group, Flag chosen, Finding const& finding) {
  chosen = chosen && !group.is_paused;
  if (!any(chosen)) return;
  Job const& job = group.job;
  AnyCrew const& crew = group.system.crew;
  int const bodies = finding.frame != nullptr ? crew.bodies : 0;
  auto const reserve = [&] {
    unsigned long long const size = entry::size + 6 * bodies;
    unsigned long long const first = add_atomically(&job.counters->log_asked, size);
    if (first + size <= job.log_capacity) return static_cast<double>(first);
    if (first <= job.log_capacity) job.counters->log_end = first;
    return -1.0;
  };
  Real const at = crew.from_place(doubles::per_lane(chosen && crew.leads(), reserve), 0);
  group.is_paused = group.is_paused || at < 0.0;
  chosen = chosen && at >= 0.0;

  auto const put = [&](int field, Real value) {
    doubles::store(chosen && crew.leads(), job.log + field, at, value);
  };
  put(entry::row, group.row);
  put(entry::kind, static_cast<int>(finding.kind));
  put(entry::direction, group.clock.direction);
  put(entry::time, finding.time);
  put(entry::body, finding.body);
  put(entry::other, finding.other);
  put(entry::distance, finding.distance);
  put(entry::speed, finding.speed);
  put(entry::bodies, bodies);
  if (finding.frame == nullptr) return;
  crew.each([&](int k) {
    Real const own = at + 6.0 * crew.body(k);
    store_vector(chosen && crew.exists(k), job.log + entry::size, own, finding.frame->x[k]);
    store_vector(chosen && crew.exists(k), job.log + entry::size + 3, own, finding.frame->v[k]);
  });
}

/// As `append`, unless an earlier try at this step has done so.
INFALL_FUNCTION void note(Group& group, Flag chosen, Finding const& finding) {
  append(group, chosen && group.seen >= group.logged, finding);
  group.seen = group.seen + one_if(chosen && !group.is_paused);
}

}  // namespace infall::ensemble
