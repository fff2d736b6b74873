#pragma once

// What the device keeps of one system, and of one event: runs of doubles. Checkpoints hold these
// records, so a change here needs a new `SavedEnsemble::newest_version`, and a step in upgrade.cpp.

namespace infall::ensemble {

/// A system's record starts with these. The integrator's state is that after its last whole step,
/// at `time`. The state shown is at `reached`, which may be part of a step further on.
namespace head {
enum : int {
  id,            ///< Its bits.
  first_energy,  ///< At the start, or after the last merger.
  time_scale,
  longest_step,
  status,
  reached,
  direction,  ///< 1 or -1, or 0 before the first step.
  start,      ///< The time at which it set out in that direction.
  time,
  time_low,  ///< What rounding has left out of `time`.
  step,      ///< The length of the next one.
  steps,
  landing_steps,  ///< 1 if the state shown took a further step.
  due,            ///< The next time that is to be logged.
  logged,         ///< How many events of the next step are in the log already.
  growth,         ///< MEGNO's two integrals.
  growth_sum,
  bodies,         ///< Those that have not merged into another, which come first.
  earlier_error,  ///< Of the energy, up to the last merger.
  restarts,       ///< 1 if the first two vectors are the bodies' own x and v, to start anew from.
  size
};
}

/// Each body's part of the record. The integrator's vectors follow, and then any tangents to them.
/// The star comes first, but the others may be in another order than the user's.
namespace part {
enum : int {
  mass,
  radius,
  position,
  velocity = position + 3,
  number = velocity + 3,  ///< The user's.
  partner,                ///< The place of the body that it orbits, or has merged into.
  vectors
};
}

struct Layout {
  int bodies = 0;
  int vectors = 0;
  bool has_tangents = false;

  [[nodiscard]] constexpr int tangents() const { return part::vectors + 3 * vectors; }
  [[nodiscard]] constexpr int body_size() const {
    return tangents() + (has_tangents ? 3 * vectors : 0);
  }
  [[nodiscard]] constexpr int body(int place) const { return head::size + place * body_size(); }
  [[nodiscard]] constexpr int size() const { return body(bodies); }
};

/// An event starts with these. `bodies` times a position and a velocity follow. Bodies go by their
/// places in the record.
namespace entry {
enum : int { row, kind, direction, time, body, other, distance, speed, bodies, size };
}

}  // namespace infall::ensemble
