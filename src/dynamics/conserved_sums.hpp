#pragma once

#include "core/vector.hpp"

namespace infall {

/// Sums over particles. In a comoving run the velocities are a^2 dx/dt.
struct ConservedSums {
  double mass;
  double kinetic;
  double potential;
  double external;
  Triple<double> moment;
  Triple<double> momentum;
  Triple<double> angular_momentum;

  INFALL_FUNCTION static ConservedSums of(double m, Triple<double> const& x,
                                          Triple<double> const& v, double own_potential,
                                          double external_potential) {
    Triple<double> const p = v * m;
    return {m,
            0.5 * dot(p, v),
            0.5 * m * own_potential,
            m * external_potential,
            x * m,
            p,
            {x.y * p.z - x.z * p.y, x.z * p.x - x.x * p.z, x.x * p.y - x.y * p.x}};
  }

  INFALL_FUNCTION void include(ConservedSums const& other) {
    mass += other.mass;
    kinetic += other.kinetic;
    potential += other.potential;
    external += other.external;
    moment = moment + other.moment;
    momentum = momentum + other.momentum;
    angular_momentum = angular_momentum + other.angular_momentum;
  }
};

}  // namespace infall
