#pragma once

// Takes a group through time, on the host or in a kernel.

#include "few_body/integration.hpp"
#include "few_body/slow_down.hpp"

namespace infall::few_body {

struct Accuracy {
  double tolerance;         ///< As for an Integration.
  double most_slowed_tide;  ///< 0: no slow-down.
};

struct Arrival {
  enum class Kind : std::uint8_t { end, contact, failure };
  Kind kind;
  double time;
  /// The members that touch.
  int first = 0;
  int second = 0;
};

/// Scales the velocities so that the phase has its `binding` again. Near a pericentre, a small
/// error in a position would otherwise be a large one in the energy.
template <class System>
INFALL_FUNCTION void restore_binding(System const& system, Phase<most_members, double>& phase) {
  double const omega = system.omega(phase);
  double const kinetic = system.kinetic_energy(phase);
  if (!(kinetic > 0.25 * omega)) return;
  double const scale = sqrt((omega - phase.binding) / kinetic);
  system.crew.each([&](int k) { phase.v[k] = phase.v[k] * scale; });
}

/// Rounds the members' positions to what doubles can hold about `centre`, and keeps their energy.
INFALL_FUNCTION void round_about(Vector const& centre, Group& group) {
  NoSlowDown const unslowed;
  Isolation alone;
  Bodies<OneLane, OneThread> const system{{}, {group.count}, group.mass, unslowed, alone};
  Phase<most_members, double>& phase = group.phase;
  phase.binding = system.omega(phase) - system.kinetic_energy(phase);
  for (int k = 0; k < group.count; ++k) {
    phase.x[k] = centre + (phase.x[k] + phase.x_low[k]);
    phase.x_low[k] = {};
  }
  restore_binding(system, phase);
}

/// From `start` to `end`, in the surroundings' time, unless two members touch first.
template <class Field>
INFALL_FUNCTION Arrival advance(Group& group, Surroundings<Field>& outside, double start,
                                double end, Accuracy const& accuracy) {
  if (group.count < 2) return {Arrival::Kind::end, end};
  if (outside.is_empty() && group.is_safe_pair()) {
    group.follow_conic(end - start);
    return {Arrival::Kind::end, end};
  }

  SlowDown slow_down;
  using System = Bodies<OneLane, OneThread, SlowDown, Surroundings<Field>>;
  System const system{{}, {group.count}, group.mass, slow_down, outside};
  Integration<System, double> steps(system, group.phase, end - start, accuracy.tolerance, start);
  auto const revised = [&] {
    return slow_down.revised(group, outside, steps.time(), accuracy.most_slowed_tide);
  };
  auto const begin = [&](SlowDown const& next) {
    slow_down = next;
    slow_down.begin(group);
    system.prepare(group.phase);
  };
  auto const finish = [&] {
    restore_binding(system, group.phase);
    slow_down.settle(group);
  };

  begin(revised());
  Group::Contact contact;
  while (steps.is_running()) {
    contact = group.next_contact(end < start ? -1 : 1);
    if (contact.time == 0) break;
    if (!steps.try_step(contact.time)) continue;
    if (SlowDown const next = revised(); !next.has_paces_of(slow_down)) {
      finish();
      begin(next);
    }
  }
  finish();
  if (steps.has_failed()) return {Arrival::Kind::failure, steps.time()};
  if (contact.time > 0) return {Arrival::Kind::end, end};
  return {Arrival::Kind::contact, steps.time(), contact.first, contact.second};
}

}  // namespace infall::few_body
