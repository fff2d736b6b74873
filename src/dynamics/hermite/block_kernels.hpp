#pragma once

// The kernels of a block step. Indices here are slots, in which the stars with mass come first.

#include "dynamics/hermite/corrector.hpp"
#include "dynamics/hermite/groups/limits.hpp"
#include "dynamics/hermite/time_scale.hpp"

namespace infall::hermite {

/// A star on level k takes steps of 2^-k of the big step.
using Level = std::int8_t;
inline constexpr int deepest_level = 40;
/// Of a group's member whose slot does not hold the centre. It is neither a source nor a target.
inline constexpr Level dormant = -1;
/// Of stars that are picked out briefly, whatever their own level.
inline constexpr Level summoned = deepest_level + 2;

/// The first level from `least` on whose step is within `wish`, or the one past the deepest.
INFALL_FUNCTION Level level_for(double wish, double span, int least) {
  int level = least;
  double step = abs(span) / static_cast<double>(std::uint64_t{1} << least);
  for (; level <= deepest_level && !(step <= wish); ++level) step *= 0.5;
  return static_cast<Level>(level);
}

/// When the host wants to hear of a body.
struct Watch {
  double reach = 0;        ///< Its nearest neighbour is within this.
  double core = 0;         ///< It is the nearest neighbour of another, and within this.
  double rate = HUGE_VAL;  ///< The external fields' squared frequency is over this.
};

/// What the host learns of each active body.
struct alignas(4) Report {
  int star;
  int nearest;
  Level level;
  bool is_close;    ///< It may form a group with its nearest neighbour.
  bool is_watched;  ///< By its own Watch.
  bool intrudes;    ///< On the core of its nearest neighbour's.
};

/// A block's time.
struct BlockTime {
  double now;  ///< A fraction of the big step.
  double span;
  int level;  ///< The coarsest whose steps end now.

  [[nodiscard]] INFALL_FUNCTION double since(Motion const& motion) const {
    return (now - motion.time) * span;
  }
  [[nodiscard]] INFALL_FUNCTION double direction() const { return span < 0 ? -1 : 1; }
};

/// Makes the records of this rank's sources and of the active stars, and lists the latter.
struct Predict {
  Star const* stars;
  Level const* levels;
  int count;
  int source_count;
  Span sources;
  Records records;
  Records target_records;
  Vector frame_velocity;
  BlockTime time;
  int active_level;
  int* active;  ///< Null if all are.
  unsigned* counter;
  unsigned listed;
  double g;
  std::uint8_t* is_close;  ///< Null unless pairs are sought.

  INFALL_FUNCTION void operator()(int i) const {
    if (i >= source_count && i < source_count + tile_size) records.write_blank(i);
    if (i >= count) return;
    bool const is_active = active == nullptr || levels[i] >= active_level;
    if (!is_active && (i < sources.first || i >= sources.first + sources.count)) return;
    if (levels[i] == dormant) return records.write_blank(i);
    Motion const& motion = stars[i].motion;
    Kinematics body = motion.after(time.since(motion), records.derivative);
    if (is_active && is_close != nullptr) is_close[i] = has_close_neighbour(i, body);
    body.velocity = body.velocity - frame_velocity;
    if (i < source_count) records.write(i, body, motion.mass, i);
    if (is_active && source_count < count) target_records.write(i, body, motion.mass, i);
    // A target's sums do not depend on its place in the list.
    if (is_active && active != nullptr) active[Kokkos::atomic_fetch_add(counter, 1U) - listed] = i;
  }

  /// Looks on every fourth step, at the last step's nearest neighbour. The corrector cannot, since
  /// that may be changing.
  [[nodiscard]] INFALL_FUNCTION bool has_close_neighbour(int i, Kinematics const& body) const {
    int const j = stars[i].nearest;
    if (time.level > max(levels[i] - 2, 0) || j < 0 || levels[j] == dormant) return false;
    Motion const& other = stars[j].motion;
    return may_form_group(body, stars[i].motion.mass,
                          other.after(time.since(other), records.derivative), other.mass, g,
                          time.direction());
  }
};

struct Correct {
  Corrector corrector;
  Star* stars;
  Level* levels;
  int const* active;
  Total const* totals;
  BlockTime time;
  Report* reports;
  std::uint8_t const* is_close;  ///< Null unless the host wants alerts.
  Watch const* watches;
  double approach_speed;   ///< A reach grows by this times the next step.
  AddedPull const* added;  ///< By slot. Null if there are no such fields.

  INFALL_FUNCTION void operator()(int k) const {
    int const i = active != nullptr ? active[k] : k;
    Star star = stars[i];
    corrector.correct(star, totals[k], time.since(star.motion),
                      added != nullptr ? added + i : nullptr);
    star.motion.time = time.now;
    stars[i] = star;
    levels[i] = level_for(star.wish, time.span, time.level);
    Report report{i, star.nearest, levels[i], false, false, false};
    if (is_close != nullptr) {
      double const distance = sqrt(star.nearest2);
      report.is_close = is_close[i] != 0 && star.nearest >= 0;
      report.is_watched =
          distance < watches[i].reach + approach_speed * min(star.wish, abs(time.span)) ||
          (watches[i].rate < HUGE_VAL && field_rate(star, i) > watches[i].rate);
      report.intrudes = star.nearest >= 0 && distance < watches[star.nearest].core;
    }
    reports[k] = report;
  }

  [[nodiscard]] INFALL_FUNCTION double field_rate(Star const& star, int i) const {
    return total_pull(corrector.sources, corrector.source_count, star.motion.position, {}).rate +
           (added != nullptr ? added[i].pull.rate : 0);
  }
};

struct Refresh {
  Corrector corrector;
  Star* stars;
  int const* active;
  Total const* totals;
  AddedPull const* added;

  INFALL_FUNCTION void operator()(int k) const {
    int const i = active != nullptr ? active[k] : k;
    corrector.refresh(stars[i], totals[k], added != nullptr ? added + i : nullptr);
  }
};

/// All that the device has of one slot, while the host works on it.
struct Loan {
  Star star;
  Watch watch;
  int slot;
  Level level;
};

struct Transfer {
  Loan* loans;
  bool is_return;
  Star* stars;
  Watch* watches;
  Level* levels;
  double* masses;

  INFALL_FUNCTION void operator()(int k) const {
    Loan& loan = loans[k];
    int const i = loan.slot;
    if (is_return) {
      stars[i] = loan.star;
      watches[i] = loan.watch;
      levels[i] = loan.level;
      masses[i] = loan.star.motion.mass;
    } else {
      loan.star = stars[i];
      loan.watch = watches[i];
    }
  }
};

/// Asks for the bodies that may come within `radius` of a moving point in the time `horizon`. For
/// heavy ones the radius is more, by the cube root of their tidal weight.
struct Probe {
  Body body;
  double radius;
  double horizon;
};

struct Finding {
  Body body;
  int probe;
};

struct Survey {
  Star const* stars;
  Level const* levels;
  Derivative summed;
  BlockTime time;
  Probe const* probes;
  int probe_count;
  /// Counts on past the capacity, so that the host can make room and ask again.
  unsigned* counter;
  unsigned counted;
  Finding* findings;
  unsigned capacity;

  INFALL_FUNCTION void operator()(int i) const {
    if (levels[i] == dormant) return;
    Motion const& motion = stars[i].motion;
    Kinematics const body = motion.after(time.since(motion), summed);
    for (int k = 0; k < probe_count; ++k) {
      Probe const& probe = probes[k];
      Vector const x = body.position - probe.body.position;
      double const closing = probe.horizon * dot(x, body.velocity - probe.body.velocity);
      double const least2 = norm2(x) + 2 * min(closing, 0.0);
      double const radius2 = probe.radius * probe.radius;
      if (!(least2 < radius2)) {
        if (2 * motion.mass <= probe.body.mass) continue;
        double const weight = few_body::tidal_weight(motion.mass, probe.body.mass);
        double const ratio2 = least2 / radius2;
        if (!(ratio2 * ratio2 * ratio2 < weight * weight)) continue;
      }
      unsigned const place = Kokkos::atomic_fetch_add(counter, 1U) - counted;
      if (place < capacity) findings[place] = {{i, motion.mass, body.position, body.velocity}, k};
    }
  }
};

}  // namespace infall::hermite
