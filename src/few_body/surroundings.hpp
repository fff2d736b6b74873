#pragma once

// What perturbs a group, and how the group acts back. The caller moves the centre and the
// perturbers as point masses. Here they get the rest, from the group's extent, as pushes that are
// integrated along with the members. So the caller's steps need not resolve the members' orbits.

#include "few_body/group.hpp"

namespace infall::few_body {

/// The cubic through the positions and velocities at times 0 and `span`.
class Path {
 public:
  Path() = default;
  INFALL_FUNCTION Path(Vector const& x0, Vector const& v0, Vector const& x1, Vector const& v1,
                       double span)
      : rate_(span != 0 ? 1 / span : 0),
        x_(x0),
        v_(v0),
        bend_((x1 - x0) * (3 * rate_) - v0 * 2 - v1),
        twist_(v0 + v1 - (x1 - x0) * (2 * rate_)) {}

  [[nodiscard]] INFALL_FUNCTION Vector position(double time) const {
    double const u = time * rate_;
    return x_ + (v_ + (bend_ + twist_ * u) * u) * time;
  }
  [[nodiscard]] INFALL_FUNCTION Vector velocity(double time) const {
    double const u = time * rate_;
    return v_ + (bend_ * 2 + twist_ * (3 * u)) * u;
  }

 private:
  double rate_ = 0;
  Vector x_{};
  Vector v_{};
  Vector bend_{};
  Vector twist_{};
};

/// Changes of velocity, added up.
struct Push {
  Vector velocity{};
  Vector moment{};  ///< Each change times its time.

  INFALL_FUNCTION void add(Vector const& change, double time) {
    velocity = velocity + change;
    moment = moment + change * time;
  }
  [[nodiscard]] INFALL_FUNCTION Vector shift(double time) const { return velocity * time - moment; }
};

/// A push, with the integrator's working copies.
struct Reaction {
  Push taken{};
  Push trial{};
  Push mean{};

  INFALL_FUNCTION void blend_trial(double share) {
    if (share == 1) mean = trial;
    mean = {mean.velocity + (trial.velocity - mean.velocity) * share,
            mean.moment + (trial.moment - mean.moment) * share};
  }
};

struct Perturber {
  double mass;  ///< Times G.
  Path path;    ///< About the centre, both without their pushes.
  Reaction reaction{};
};

struct NoField {
  struct Value {
    Vector acceleration;
    double potential;
    double rate;  ///< The square of the highest frequency of an orbit there.
  };
  static INFALL_FUNCTION bool exists() { return false; }
  static INFALL_FUNCTION Value at(Vector const& /*x*/, double /*time*/) { return {}; }
};

template <class Field>
concept has_changeover = requires(Field field) { field.changeover; };

/// Its values say how fast its potential changes at a fixed place.
template <class Field>
concept has_power = requires(Field field) { field.at(Vector{}, 0.0).power; };

/// An energy that is added up as a push is.
struct Tally {
  double taken = 0;
  double trial = 0;
  double mean = 0;
};

/// For the times from 0 to the end of the paths. The perturbers are in the caller's memory.
template <class Field = NoField>
struct Surroundings {
  static constexpr bool perturbs = true;

  Perturber* perturbers = nullptr;
  int count = 0;
  Field field{};
  Path centre{};  ///< Only the field needs it.
  Reaction on_centre{};
  Tally input{};  ///< What the change of the field's tide gives the members, per unit mass.

  [[nodiscard]] INFALL_FUNCTION bool is_empty() const { return count == 0 && !field.exists(); }

  INFALL_FUNCTION void begin_trial() {
    each_reaction([](Reaction& reaction) { reaction.trial = reaction.taken; });
    if constexpr (has_power<Field>) input.trial = input.taken;
  }
  INFALL_FUNCTION void blend_trial(double share) {
    each_reaction([share](Reaction& reaction) { reaction.blend_trial(share); });
    if constexpr (has_power<Field>) {
      input.mean = share == 1 ? input.trial : input.mean + (input.trial - input.mean) * share;
    }
  }
  INFALL_FUNCTION void accept(bool chosen) {
    if (chosen) each_reaction([](Reaction& reaction) { reaction.taken = reaction.mean; });
    if constexpr (has_power<Field>) {
      if (chosen) input.taken = input.mean;
    }
  }

  /// Sets the `tide` on members at `x`, and pushes the centre and the perturbers for a time `dt`.
  INFALL_FUNCTION void kick(int members, double const* mass, Vector const* x, double time,
                            double dt, Vector* tide) {
    double total = 0;
    for (int k = 0; k < members; ++k) {
      total += mass[k];
      tide[k] = {};
    }
    Vector const centre_shift = on_centre.trial.shift(time);
    for (Perturber* p = perturbers; p != perturbers + count; ++p) {
      Vector const place = p->path.position(time) + (p->reaction.trial.shift(time) - centre_shift);
      Vector const at_centre = perturbing_pull(place);
      Vector back{};
      for (int k = 0; k < members; ++k) {
        Vector const difference = perturbing_pull(place - x[k]) - at_centre;
        tide[k] = tide[k] + difference * p->mass;
        back = back - difference * mass[k];
      }
      p->reaction.trial.add(back * dt, time);
    }
    if (field.exists()) {
      Vector const place = centre.position(time) + centre_shift;
      auto const at_centre = field.at(place, time);
      for (int k = 0; k < members; ++k) {
        auto const at_member = field.at(place + x[k], time);
        tide[k] = tide[k] + (at_member.acceleration - at_centre.acceleration);
        if constexpr (has_power<Field>) {
          input.trial += mass[k] / total * (at_member.power - at_centre.power) * dt;
        }
      }
    }
    Vector mean{};
    for (int k = 0; k < members; ++k) mean = mean + tide[k] * mass[k];
    mean = mean * (1 / total);
    for (int k = 0; k < members; ++k) tide[k] = tide[k] - mean;
    on_centre.trial.add(mean * dt, time);
  }

  /// The group's potential energy in the surroundings, times G, less that of its centre.
  [[nodiscard]] INFALL_FUNCTION double tidal_energy(Group const& group, double time) const {
    Vector const centre_shift = on_centre.taken.shift(time);
    double sum = 0;
    for (int k = 0; k < group.count; ++k) {
      Vector const& x = group.phase.x[k];
      for (Perturber const* p = perturbers; p != perturbers + count; ++p) {
        Vector const place =
            p->path.position(time) + (p->reaction.taken.shift(time) - centre_shift);
        sum -= group.mass[k] * p->mass * (rsqrt(norm2(place - x)) - rsqrt(norm2(place)));
      }
      if (!field.exists()) continue;
      Vector const place = centre.position(time) + centre_shift;
      sum +=
          group.mass[k] * (field.at(place + x, time).potential - field.at(place, time).potential);
    }
    return sum;
  }

  /// The field of a unit mass that lies `d` away.
  static INFALL_FUNCTION Vector pull(Vector const& d) {
    double const inverse = rsqrt(norm2(d));
    return d * (inverse * inverse * inverse);
  }

 private:
  /// A Field with a `changeover` weakens the perturbers, whose remaining pull the caller applies.
  [[nodiscard]] INFALL_FUNCTION Vector perturbing_pull(Vector const& d) const {
    if constexpr (has_changeover<Field>) {
      return pull(d) * field.changeover.hard_share(norm2(d));
    } else {
      return pull(d);
    }
  }

  template <class Visit>
  INFALL_FUNCTION void each_reaction(Visit const& visit) {
    visit(on_centre);
    for (int p = 0; p < count; ++p) visit(perturbers[p].reaction);
  }
};

}  // namespace infall::few_body
