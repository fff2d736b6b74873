#pragma once

// One star's part in the Hermite schemes of Makino and Aarseth (1992) and Nitadori and Makino
// (2008).

#include "dynamics/fields/external_source.hpp"
#include "dynamics/hermite/sum/job.hpp"

namespace infall::hermite {

using Vector = Triple<double>;

struct Star {
  /// Its time is a fraction of the big step. Its derivatives include the external fields'.
  Motion motion;
  Quad<double> own;  ///< The acceleration and potential of self-gravity, for G = 1.
  double wish;       ///< The longest step that it may take next.
  double nearest2;
  int nearest;          ///< Of those with mass. -1 if there is none.
  Vector field_kick{};  ///< What the external fields have added to its velocity in this big step.
  /// Likewise to its energy per unit mass, as in MovingPull::power.
  double field_input = 0;
};

struct Pull {
  Vector acceleration;
  Vector jerk;
  Vector snap;
  double noise;  ///< The rounding error to expect of the acceleration.
  double rate;   ///< The external fields' squared frequency.

  friend INFALL_FUNCTION Pull operator+(Pull const& a, Pull const& b) {
    return {a.acceleration + b.acceleration, a.jerk + b.jerk, a.snap + b.snap, a.noise + b.noise,
            a.rate + b.rate};
  }
};

/// What the moving fields and the caller's field function add to a star's Pull.
struct AddedPull {
  Pull pull;
  Jet power;
  double longest_step;
};

/// What a step tells of the higher derivatives, at its end.
struct Interpolation {
  Vector snap;
  Vector crackle;
  bool is_above_noise;
  double wish;
};

struct Corrector {
  Derivative summed;
  double g;
  double eta;
  double total_mass;
  /// The relative rounding errors of a pair's term and of a coordinate.
  double term_rounding;
  double position_rounding;
  ExternalSource const* sources;
  int source_count;
  double softening2;
  double const* masses;

  [[nodiscard]] INFALL_FUNCTION bool is_sixth_order() const { return summed == Derivative::snap; }

  /// Takes the sums for a star that has not moved. `added` may be null.
  INFALL_FUNCTION void refresh(Star& star, Total const& total, AddedPull const* added) const {
    Motion& motion = star.motion;
    Kinematics const body{motion.position, motion.velocity, motion.acceleration};
    Pull const now = pull_on(motion.mass, body, total, with(field_on(body), added));
    motion.acceleration = now.acceleration;
    motion.jerk = now.jerk;
    if (is_sixth_order()) motion.snap = now.snap;
    note(star, total);
  }

  /// Ends a step of length `h`, given the sums at the predicted place.
  INFALL_FUNCTION void correct(Star& star, Total const& total, double h,
                               AddedPull const* added) const {
    Motion const old = star.motion;
    Motion& motion = star.motion;
    Kinematics const predicted = old.after(h, summed);
    Pull const plain = field_on(predicted);
    Pull const field = with(plain, added);
    Pull const now = pull_on(old.mass, predicted, total, field);

    double const second = second_weight(h);
    double const third = third_weight(h);
    motion.velocity =
        old.velocity + ((old.acceleration + now.acceleration) * (0.5 * h) +
                        (old.jerk - now.jerk) * second + (old.snap + now.snap) * third);
    motion.position = old.position + ((old.velocity + motion.velocity) * (0.5 * h) +
                                      (old.acceleration - now.acceleration) * second +
                                      (old.jerk + now.jerk) * third);
    if (source_count > 0) {
      Pull const first = field_on({old.position, old.velocity, old.acceleration});
      star.field_kick = star.field_kick + kick_between(first, plain, h);
    }

    Interpolation const fit =
        is_sixth_order() ? fit_sixth(old, now, field, h) : fit_fourth(old, now, field, h);
    motion.acceleration = now.acceleration;
    motion.jerk = now.jerk;
    motion.snap = fit.snap;
    if (fit.is_above_noise) motion.crackle = fit.crackle;
    // A step may double, or return to its length from before one that was cut short.
    double const longest = min(max(2 * abs(h), star.wish), pair_step(old.mass, total));
    star.wish = fit.wish > longest ? longest : fit.wish;
    if (added != nullptr && star.wish > added->longest_step) star.wish = added->longest_step;
    note(star, total);
  }

  /// Counts what the added fields have done in a step of length `h`.
  INFALL_FUNCTION void count_work(Star& star, AddedPull const& first, AddedPull const& last,
                                  double h) const {
    star.field_kick = star.field_kick + kick_between(first.pull, last.pull, h);
    star.field_input += (first.power.value + last.power.value) * (0.5 * h) +
                        (first.power.first - last.power.first) * second_weight(h) +
                        (first.power.second + last.power.second) * third_weight(h);
  }

 private:
  // Of the first and second derivatives at a step's ends, in an integral over it.
  [[nodiscard]] INFALL_FUNCTION double second_weight(double h) const {
    return h * h * (is_sixth_order() ? 1.0 / 10 : 1.0 / 12);
  }
  [[nodiscard]] INFALL_FUNCTION double third_weight(double h) const {
    return is_sixth_order() ? h * h * h * (1.0 / 120) : 0;
  }

  [[nodiscard]] INFALL_FUNCTION Vector kick_between(Pull const& first, Pull const& last,
                                                    double h) const {
    return (first.acceleration + last.acceleration) * (0.5 * h) +
           (first.jerk - last.jerk) * second_weight(h) + (first.snap + last.snap) * third_weight(h);
  }

  INFALL_FUNCTION static Pull with(Pull const& plain, AddedPull const* added) {
    return added != nullptr ? plain + added->pull : plain;
  }

  INFALL_FUNCTION static void note(Star& star, Total const& total) {
    star.own = join(total.acceleration, total.potential);
    star.nearest2 = total.nearest2;
    star.nearest = total.nearest_id;
  }

  /// Twice what the criteria give a circular binary of the star and its nearest neighbour. They
  /// would miss such an orbit within a far stronger pull, such as a moon's about a small planet.
  [[nodiscard]] INFALL_FUNCTION double pair_step(double mass, Total const& total) const {
    if (total.nearest_id < 0) return HUGE_VAL;
    double const r2 = total.nearest2 + softening2;
    double const free_fall2 = r2 / (g * (mass + masses[total.nearest_id])) * sqrt(r2);
    return 2 * sqrt((is_sixth_order() ? eta * eta : eta) * free_fall2);
  }

  [[nodiscard]] INFALL_FUNCTION Pull pull_on(double mass, Kinematics const& body,
                                             Total const& total, Pull const& field) const {
    Pull sum{total.acceleration * g, total.jerk * g, total.snap * g, 0, 0};
    // Terms may cancel, but their magnitudes add up to at least the potential squared over the
    // mass.
    double const others = total_mass - mass;
    double const terms = others > 0 ? g * total.potential * (total.potential / others) : 0;
    double const blur = position_rounding * sqrt(norm2(body.position) / total.nearest2);
    sum.noise = max(size(sum.acceleration), terms) * (term_rounding + (blur < 1e-7 ? blur : 1e-7));
    return {sum.acceleration + field.acceleration, sum.jerk + field.jerk, sum.snap + field.snap,
            sum.noise + field.noise, field.rate};
  }

  [[nodiscard]] INFALL_FUNCTION Pull field_on(Kinematics const& body) const {
    auto const& [x, v, a] = body;
    Pull sum{};
    INFALL_NO_UNROLL
    for (int k = 0; k < source_count; ++k) {
      FieldAt<Jet> const part =
          sources[k].at(Triple<Jet>{{x.x, v.x, a.x}, {x.y, v.y, a.y}, {x.z, v.z, a.z}});
      auto const [ax, ay, az] = part.acceleration;
      Vector const field{ax.value, ay.value, az.value};
      sum.acceleration = sum.acceleration + field;
      sum.jerk = sum.jerk + Vector{ax.first, ay.first, az.first};
      sum.snap = sum.snap + Vector{ax.second, ay.second, az.second};
      sum.noise += 1e-15 * size(field);
      sum.rate += part.rate;
    }
    return sum;
  }

  INFALL_FUNCTION static double size(Vector const& v) { return sqrt(norm2(v)); }

  /// Differences over a short step are mostly rounding, which must not shorten it further.
  INFALL_FUNCTION static double beyond(double noise, Vector const& v) {
    double const excess = size(v) - noise;
    return excess < 0 ? 0 : excess;
  }

  /// The sizes of the acceleration and the jerk that the criteria weigh higher derivatives against.
  struct LowOrders {
    double acceleration;
    double jerk;
  };

  /// A strong but smooth external pull would lengthen the steps of a satellite's stars, so it
  /// counts only as far as it accounts for the `snap`.
  INFALL_FUNCTION static LowOrders low_orders(Pull const& now, Pull const& field, double snap) {
    double const explained = max(size(field.snap), max(size(field.jerk) * sqrt(field.rate),
                                                       size(field.acceleration) * field.rate));
    double const share = 2 * explained < snap ? 2 * explained / snap : 1;
    auto const weighed = [share](Vector const& total, Vector const& external) {
      return min(size(total), size(total - external) + share * size(external));
    };
    return {weighed(now.acceleration, field.acceleration) + now.noise,
            weighed(now.jerk, field.jerk)};
  }

  /// The criteria take derivatives times powers of the step, so that any units fit.
  [[nodiscard]] INFALL_FUNCTION Interpolation fit_fourth(Motion const& old, Pull const& now,
                                                         Pull const& field, double h) const {
    Vector const change = now.acceleration - old.acceleration;
    Vector const crackle = (old.jerk + now.jerk) * (6 * h) - change * 12;
    Vector const snap = (now.jerk - old.jerk) * h + crackle * 0.5;

    double const s = beyond(6 * now.noise, snap);
    auto const [a, jerk] = low_orders(now, field, s / h / h);
    double const j = jerk * abs(h);
    double const c = beyond(12 * now.noise, crackle);
    double const high = j * c + s * s;
    double const inverse = 1 / h;
    return {snap * inverse * inverse, crackle * inverse * inverse * inverse, c > 0,
            high == 0 ? HUGE_VAL : abs(h) * sqrt(eta * (a * s + j * j) / high)};
  }

  [[nodiscard]] INFALL_FUNCTION Interpolation fit_sixth(Motion const& old, Pull const& now,
                                                        Pull const& field, double h) const {
    double const half = 0.5 * h;
    Vector const a_minus = now.acceleration - old.acceleration;
    Vector const j_plus = (now.jerk + old.jerk) * half;
    Vector const j_minus = (now.jerk - old.jerk) * half;
    Vector const s_plus = (now.snap + old.snap) * (half * half);
    Vector const s_minus = (now.snap - old.snap) * (half * half);
    // At the middle of the step, and then at its end.
    Vector const third = ((j_plus - a_minus) * 5 - s_minus) * 0.75;
    Vector const fourth = (s_plus - j_minus) * 1.5;
    Vector const fifth = ((a_minus - j_plus) * 3 + s_minus) * 7.5;
    Vector const crackle = third + fourth + fifth * 0.5;
    Vector const pop = fourth + fifth;

    auto const [a, jerk] = low_orders(now, field, size(now.snap));
    double const j = jerk * abs(half);
    double const s = size(now.snap) * half * half;
    double const c = beyond(8 * now.noise, crackle);
    double const p = beyond(24 * now.noise, pop);
    double const high = c * beyond(24 * now.noise, fifth) + p * p;
    double const inverse = 1 / half;
    return {now.snap, crackle * inverse * inverse * inverse, c > 0,
            high == 0 ? HUGE_VAL : eta * abs(half) * std::cbrt(sqrt((a * s + j * j) / high))};
  }
};

}  // namespace infall::hermite
