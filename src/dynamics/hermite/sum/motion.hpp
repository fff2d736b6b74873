#pragma once

#include "core/vector.hpp"
#include "dynamics/hermite/sum/settings.hpp"

namespace infall::hermite {

/// What a pair's term needs of either body's motion.
struct Kinematics {
  Triple<double> position;
  Triple<double> velocity;
  Triple<double> acceleration;
};

/// A body at its own time. A fourth-order prediction reads no more than the first 128 bytes.
struct alignas(16) Motion {
  double mass;
  double time;
  Triple<double> position;
  Triple<double> velocity;
  Triple<double> acceleration;
  Triple<double> jerk;
  Triple<double> snap;
  Triple<double> crackle;

  /// The Taylor series that goes with sums of this derivative, `t` after the body's time.
  [[nodiscard]] INFALL_FUNCTION Kinematics after(double t, Derivative summed) const {
    if (summed == Derivative::acceleration) return {position, velocity, acceleration};
    double const t2 = t * 0.5;
    double const t3 = t * (1.0 / 3);
    if (summed == Derivative::jerk) {
      return {position + (velocity + (acceleration + jerk * t3) * t2) * t,
              velocity + (acceleration + jerk * t2) * t, acceleration + jerk * t};
    }
    double const t4 = t * 0.25;
    double const t5 = t * 0.2;
    return {
        position + (velocity + (acceleration + (jerk + (snap + crackle * t5) * t4) * t3) * t2) * t,
        velocity + (acceleration + (jerk + (snap + crackle * t4) * t3) * t2) * t,
        acceleration + (jerk + (snap + crackle * t3) * t2) * t};
  }
};

}  // namespace infall::hermite
