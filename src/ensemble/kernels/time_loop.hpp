#pragma once

#include "ensemble/kernels/events.hpp"
#include "ensemble/kernels/megno.hpp"
#include "ensemble/kernels/transfer.hpp"

namespace infall::ensemble {

/// How far a launch has got with a group.
struct Progress {
  int tries_left;
  Flag is_running;
  Flag has_arrived = false;  ///< The next step would pass the target.
  bool is_attended = false;  ///< Whether the next step's events have been logged.
  Real status = 0.0;         ///< What they gave each system.
  Agenda agenda{};
};

/// Takes the systems of a lane group up to `job.steps` steps, in lock step. Each has its own clock.
/// N is Real, or Dual for MEGNO.
template <class Method, class Crew, class N>
struct TimeLoop {
  using State = Coordinates<Crew, N>;
  struct Scratch {};
  static constexpr int vectors = Method::vectors;
  static constexpr int held = is_general<Crew> ? 0 : Crew::slots * vectors * (has_slope<N> ? 2 : 1);
  static constexpr int registers = tuning::registers::ensemble(held);
  /// A step this much shorter than the time gone by has collapsed.
  static constexpr double least_step = 1e-15;

  Job job;

  template <class To, class From>
  static INFALL_FUNCTION void copy_masses(Crew const& crew, To& to, From const& from) {
    to.star_mass = from.star_mass;
    to.per_star_mass = from.per_star_mass;
    to.per_total_mass = from.per_total_mass;
    crew.each([&](int k) { to.mass[k] = from.mass[k]; });
  }

  /// Its address goes nowhere, so that it can stay in registers.
  static INFALL_FUNCTION System<Crew> own_copy(System<AnyCrew> const& from) {
    System<Crew> system;
    system.crew = Crew(from.crew.bodies, from.crew.width);
    system.physics = from.physics;
    system.longest_step = from.longest_step;
    copy_masses(system.crew, system, from);
    system.crew.each([&](int k) {
      system.orbit_mass[k] = from.orbit_mass[k];
      system.outer_share[k] = from.outer_share[k];
      system.per_inner_mass[k] = from.per_inner_mass[k];
      system.partner[k] = from.partner[k];
    });
    return system;
  }

  template <class To, class From>
  static INFALL_FUNCTION void copy(Crew const& crew, To& to, From const& from) {
    auto const assign = [](int, int, auto& a, Triple<N> const& b) {
      if constexpr (std::is_same_v<decltype(a), Triple<N>&>) {
        a = b;
      } else {
        a = value_of(b);
      }
    };
    each_vector<vectors>(crew, assign, to, from);
    to.step = from.step;
  }

  static INFALL_FUNCTION void show(System<Crew> const& system, State const& state, Frame& frame) {
    Method::observe(system, state, [&](int k, Triple<N> const& x, Triple<N> const& v) {
      frame.x[k] = value_of(x);
      frame.v[k] = value_of(v);
    });
  }

  static INFALL_FUNCTION void describe(Passage& passage, System<Crew> const& system,
                                       State const& now, State const& next, Real h,
                                       Clock const& clock) {
    show(system, now, passage.before);
    show(system, next, passage.after);
    passage.h = h;
    passage.is_first = clock.steps == 0.0;
  }

  static INFALL_FUNCTION Flag sets_off_alarm(Group& group, System<Crew> const& system,
                                             State const& now, State const& next, Real h,
                                             Clock const& clock) {
    if constexpr (is_general<Crew>) {
      describe(group, system, now, next, h, clock);
      return screen(group);
    } else {
      Passage passage;
      copy_masses(system.crew, passage.system, system);
      system.crew.each([&](int k) { passage.radius[k] = group.radius[k]; });
      describe(passage, system, now, next, h, clock);
      return screen(system.crew, group.job, passage);
    }
  }

  static INFALL_FUNCTION Flag is_finite(Crew const& crew, State const& state) {
    Real sum = 0.0;
    crew.each([&](int k) { sum = sum + dot(value_of(state.x[k]), value_of(state.v[k])); });
    return abs(crew.sum(sum)) < HUGE_VAL;
  }

  /// Steps until the launch is over, or a step has events; then it returns true, with that step
  /// untaken. A call within the loop, or the monitors' code, makes a GPU spill in every step, so
  /// the loop is a function of its own and is also compiled without them.
  template <bool MayWatch>
  static INFALL_OUTLINED bool march(Group& group, Coordinates<AnyCrew, N>& stored,
                                    Progress& shared) {
    Job const& job = group.job;
    double const target = job.target;
    Progress progress = shared;
    System<Crew> const system = own_copy(group.system);
    Crew const& crew = system.crew;
    Clock clock = group.clock;
    Flag const is_paused = group.is_paused;
    State now;
    copy(crew, now, stored);
    bool has_events = false;
    INFALL_NO_UNROLL
    for (; progress.tries_left > 0 && any(progress.is_running); --progress.tries_left) {
      Flag const is_running = progress.is_running;
      Real const length = choose(is_running, now.step, 0.0);
      Real const h = length * clock.direction;
      State next;
      Verdict const verdict = Method::step(system, now, next, h);
      Flag const is_sound = is_finite(crew, next);
      Flag const has_collapsed = !(next.step > least_step * (clock.elapsed() + clock.time_scale));
      Flag const is_retried = is_running && verdict.is_rejected && !has_collapsed;
      Flag const has_failed = verdict.is_unresolved || has_collapsed || !is_sound;
      Real const left = clock.until(target) + clock.slack;
      Flag const is_whole = length <= left;
      Flag const stands = is_running && !is_retried && !is_paused;

      if (!progress.is_attended) {
        Real const span = min(length, left);
        Flag const is_due = stands && (!has_failed || !is_whole) && clock.until(clock.due) <= span;
        Flag has_alarm = false;
        if constexpr (MayWatch) {
          if (job.watches_steps) {
            has_alarm = sets_off_alarm(group, system, now, next, h, clock) && stands && is_sound;
          }
        }
        has_events = any(is_due || has_alarm);
        if (has_events) {
          if constexpr (MayWatch) describe(group, system, now, next, h, clock);
          shared.agenda = {is_due, span, has_alarm, is_whole};
          break;
        }
      }
      Real status = progress.status;
      progress.status = 0.0;
      progress.is_attended = false;

      // A step that sets off a monitor is taken, however coarse it was.
      Flag const is_taken = stands && is_whole && (!has_failed || status > 0.0);
      status = choose(is_taken, status, static_cast<int>(SystemStatus::unresolved));
      clock.status = choose(stands && is_whole, status, clock.status);
      if constexpr (has_slope<N>) follow_tangent<Method>(system, next, h, is_taken, clock);
      auto const take = [&](int, int, Triple<N>& to, Triple<N> const& from) {
        to = choose(is_taken, from, to);
      };
      each_vector<vectors>(crew, take, now, next);
      now.step = choose(is_taken || is_retried, next.step, now.step);
      clock.tick(is_taken, h);
      progress.has_arrived = progress.has_arrived || (stands && !is_whole);
      progress.is_running = is_retried || (is_taken && status == 0.0);
    }
    group.clock = clock;
    copy(crew, stored, now);
    copy(crew, group.base, now);
    progress.agenda = shared.agenda;
    shared = progress;
    return has_events;
  }

  INFALL_FUNCTION void operator()(int number, Scratch& /*scratch*/) const {
    Group group;
    group.job = job;
    Flag const sets_out = load_systems(group, number);
    if (!any(group.is_loaded)) return;
    Coordinates<AnyCrew, N> stored;
    load_phase<Method>(group, sets_out, stored);
    Progress progress{job.steps, group.is_loaded};
    while (is_general<Crew> || job.watches_steps
               ? march<true>(group, stored, progress)
               : march<is_general<Crew>>(group, stored, progress)) {
      progress.status = attend<Method>(group, progress.agenda);
      progress.is_attended = true;
    }
    store_phase<vectors>(group, stored);
    land<Method>(group, progress.has_arrived);
  }
};

}  // namespace infall::ensemble
