#pragma once

// What a cluster's stars add to the tree's kicks.

#include "dynamics/hybrid/clusters.hpp"
#include "few_body/advance.hpp"

namespace infall::hybrid {

struct SoftKick {
  ClusterArrays const& all;
  Span cluster;
  Changeover changeover;
  double span;  ///< Of the drift, which has half a kick at each end.
  double g;

  /// Turns the tree's half kick, and each star's `pull`, into those of the soft force.
  INFALL_FUNCTION void complete() const {
    for (int i = cluster.first; i < cluster.first + cluster.count; ++i) {
      for (int j = cluster.first; j < i; ++j) {
        Star& a = all.stars[all.members[i]];
        Star& b = all.stars[all.members[j]];
        Vector const d = b.x - a.x;
        double const r2 = norm2(d);
        if (r2 >= changeover.radius * changeover.radius || a.is_lost + b.is_lost != 0) continue;
        Vector const lack = d * (g * (changeover.soft_force(r2) - changeover.from_tree(r2).force));
        a.pull = a.pull + lack * b.mass;
        b.pull = b.pull - lack * a.mass;
        a.v = a.v + lack * (0.5 * span * b.mass);
        b.v = b.v - lack * (0.5 * span * a.mass);
      }
    }
  }

  /// Kicks catch a fast binary at random phases. Their torques add up to the secular ones, but
  /// their work would be a random walk, where a slow tide does none. So each orbit is scaled back
  /// to the energy that it had before the two half kicks at the drift's start.
  INFALL_FUNCTION void keep_binaries_adiabatic() const {
    constexpr double most_steps_in_period = 3;
    for (int k = cluster.first; k < cluster.first + cluster.count; ++k) {
      int const first = all.members[k];
      int const second = all.flights[first].partner;
      if (second < first || all.flights[second].partner != first) continue;
      Star& a = all.stars[first];
      Star& b = all.stars[second];
      few_body::Conic const orbit{g * (a.mass + b.mass), b.x - a.x, b.v - a.v};
      if (!(orbit.period() < most_steps_in_period * abs(span))) continue;
      Vector const mutual = orbit.x * (orbit.mass * changeover.soft_force(norm2(orbit.x)));
      Vector const kick = (b.pull - a.pull + mutual) * span;
      double const energy = orbit.energy();
      double const before = energy - dot(kick, orbit.v - kick * 0.5);
      if (before < 0.5 * energy) scale_orbit(a, b, energy / before);
    }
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
