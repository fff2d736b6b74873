#pragma once

// What a cluster's stars add to the tree's kicks.

#include "dynamics/hybrid/crew.hpp"
#include "dynamics/hybrid/star.hpp"
#include "few_body/advance.hpp"

namespace infall::hybrid {

struct SoftKick {
  Crew crew;
  Members members;
  Changeover changeover;
  double span;  ///< Of the drift, which has half a kick at each end.
  double g;

  /// Turns the tree's half kick, and each star's `pull`, into those of the soft force.
  INFALL_FUNCTION void complete() const {
    crew.each(members.count, [&](int i) {
      Star& star = members[i];
      Vector lack{};
      for (int j = 0; j < members.count; ++j) {
        Star const& other = members[j];
        Vector const d = other.x - star.x;
        double const r2 = norm2(d);
        if (j == i || r2 >= changeover.radius * changeover.radius || other.is_lost != 0) continue;
        lack = lack +
               d * (g * other.mass * (changeover.soft_force(r2) - changeover.from_tree(r2).force));
      }
      star.pull = star.pull + lack;
      star.v = star.v + lack * (0.5 * span);
    });
  }

  /// Kicks catch a fast binary at random phases. Their torques add up to the secular ones, but
  /// their work would be a random walk, where a slow tide does none. So each orbit is scaled back
  /// to the energy that it had before the two half kicks at the drift's start.
  INFALL_FUNCTION void keep_binaries_adiabatic(Flight const* flights) const {
    constexpr double most_steps_in_period = 3;
    crew.each(members.count, [&](int k) {
      int const first = members.indices[k];
      int const second = flights[first].partner;
      if (second < first || flights[second].partner != first) return;
      Star& a = members.stars[first];
      Star& b = members.stars[second];
      few_body::Conic const orbit{g * (a.mass + b.mass), b.x - a.x, b.v - a.v};
      if (!(orbit.period() < most_steps_in_period * abs(span))) return;
      Vector const mutual = orbit.x * (orbit.mass * changeover.soft_force(norm2(orbit.x)));
      Vector const kick = (b.pull - a.pull + mutual) * span;
      double const energy = orbit.energy();
      double const before = energy - dot(kick, orbit.v - kick * 0.5);
      if (before < 0.5 * energy) scale_orbit(a, b, energy / before);
    });
  }

 private:
  INFALL_FUNCTION void scale_orbit(Star& a, Star& b, double scale) const {
    few_body::Group pair;
    pair.add(0, g * a.mass, 0, a.x, a.v);
    pair.add(1, g * b.mass, 0, b.x, b.v);
    few_body::Group::Centre const centre = pair.centre();
    few_body::Conic const orbit = pair.orbit(0, 1);
    pair.nudge(0, 1, orbit.x * (scale - 1), orbit.v * (rsqrt(scale) - 1));
    few_body::round_about(centre.x, pair);
    a.x = pair.phase.x[0];
    b.x = pair.phase.x[1];
    a.v = centre.v + pair.phase.v[0];
    b.v = centre.v + pair.phase.v[1];
  }
};

}  // namespace infall::hybrid
