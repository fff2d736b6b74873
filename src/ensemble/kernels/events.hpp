#pragma once

// Finds the events of a step. Every step is screened, and the few that have any are attended to.

#include "ensemble/kernels/transits.hpp"

namespace infall::ensemble {

/// Where the passage has a conjunction, or sets off a monitor.
template <class Crew>
INFALL_FUNCTION Flag screen(Crew const& crew, Job const& job, Passage const& passage) {
  Flag alarm = false;
  if (job.transits || job.occultations) alarm = has_conjunction(crew, job, passage);
  job.monitors.each([&](auto monitor, Watch const& watch) {
    monitor.watch(crew, passage, watch,
                  [&](Flag found, Real, int, Real, Real) { alarm = alarm || found; });
  });
  return anywhere(crew, alarm);
}

INFALL_OUTLINED Flag screen(Group const& group) {
  return screen(group.system.crew, group.job, group);
}

/// Logs what the lanes of each crew have found, one lane after another.
INFALL_OUTLINED void note_each(Group& group, Flag found, Finding const& own) {
  AnyCrew const& crew = group.system.crew;
  INFALL_NO_UNROLL
  for (int place = 0; place < crew.width; ++place) {
    auto const its = [&](Real value) { return crew.from_place(value, place); };
    note(group, its(one_if(found)) > 0.0,
         {own.kind, own.time, its(own.body), own.other, sqrt(its(own.distance)),
          sqrt(its(own.speed)), own.frame});
  }
}

/// Returns the status that the monitors give the chosen systems.
INFALL_OUTLINED Real run_monitors(Group& group, Flag chosen) {
  AnyCrew const& crew = group.system.crew;
  Real status = 0.0;
  group.job.monitors.each([&](auto monitor, Watch const& watch) {
    using Monitor = decltype(monitor);
    Flag is_set_off = false;
    auto const report = [&](Flag found, Real body, int other, Real distance2, Real speed2) {
      found = found && chosen;
      is_set_off = is_set_off || found;
      if (watch.response == Response::stop || !any(found)) return;
      note_each(group, found,
                {Monitor::kind, group.clock.after(group.h), body, Real(other), distance2, speed2,
                 &group.after});
    };
    monitor.watch(crew, group, watch, report);
    if (watch.response == Response::log) return;
    Flag stops = anywhere(crew, is_set_off);
    // The host merges the bodies, and sets the system going again unless another monitor stopped
    // it.
    if (watch.response == Response::merge) stops = stops && status == 0.0;
    status = choose(stops, Real(static_cast<int>(Monitor::status)), status);
  });
  return status;
}

/// Logs the snapshots and radial velocities that are due within `span`.
template <class Method>
INFALL_OUTLINED void log_scheduled(Group& group, Flag chosen, Real span) {
  Schedule const& schedule = group.job.schedule;
  Clock& clock = group.clock;
  for (;;) {
    Flag const is_due = chosen && !group.is_paused && clock.until(clock.due) <= span;
    if (!any(is_due)) return;
    glance<Method>(group, choose(is_due, clock.until(clock.due) * clock.direction, 0.0));
    auto const of_due = [&](Flag where, auto const& function) {
      return doubles::per_lane(where, function, clock.due, clock.direction);
    };
    Real const snapshot =
        of_due(is_due, [&](double t, double way) { return schedule.snapshot(t, way, true); });
    Real const velocity =
        of_due(is_due, [&](double t, double way) { return schedule.velocity(t, way, true); });
    Finding finding{EventKind::snapshot, clock.due};
    finding.frame = &group.glimpse;
    note(group, is_due && snapshot == clock.due, finding);
    note(group, is_due && velocity == clock.due,
         {EventKind::radial_velocity, clock.due, 0.0, -1.0, 0.0,
          group.system.crew.of_body(group.glimpse.v, 0).z});
    Flag const is_done = is_due && !group.is_paused;
    Real const next =
        of_due(is_done, [&](double t, double way) { return schedule.next(t, way, false); });
    clock.due = choose(is_done, next, clock.due);
  }
}

/// What is to be done about a step.
struct Agenda {
  Flag has_due_times;
  Real span;  ///< Of the part that is short of the target.
  Flag has_alarm;
  Flag is_whole;  ///< Monitors see only the steps that end by the target.
};

/// Logs a step's events, and returns the status that they give each system.
template <class Method>
INFALL_OUTLINED Real attend(Group& group, Agenda agenda) {
  group.seen = 0.0;
  Real const first_due = group.clock.due;
  log_scheduled<Method>(group, agenda.has_due_times, agenda.span);
  Real status = 0.0;
  if (any(agenda.has_alarm)) {
    if (group.job.transits || group.job.occultations) {
      log_transits<Method>(group, agenda.has_alarm, agenda.is_whole);
    }
    status = run_monitors(group, agenda.has_alarm && agenda.is_whole);
  }
  Flag const took_part = agenda.has_due_times || agenda.has_alarm;
  group.logged = choose(took_part, choose(group.is_paused, group.seen, 0.0), group.logged);
  group.clock.due = choose(group.is_paused && took_part, first_due, group.clock.due);
  return status;
}

}  // namespace infall::ensemble
