#pragma once

#include "core/vector.hpp"

namespace infall {

/// Sums over particles. In a comoving run the velocities are a^2 dx/dt.
struct ConservedSums {
  double mass;
  double kinetic;
  double potential;
  double external;
  double tide;  ///< Of mass times the squared frequency of an orbit in the external fields.
  Triple<double> moment;
  Triple<double> momentum;
  Triple<double> angular_momentum;

  INFALL_FUNCTION static ConservedSums of(double m, Triple<double> const& x,
                                          Triple<double> const& v, double own_potential,
                                          double external_potential, double external_rate) {
    Triple<double> const p = v * m;
    return {m,
            0.5 * dot(p, v),
            0.5 * m * own_potential,
            m * external_potential,
            m * external_rate,
            x * m,
            p,
            cross(x, p)};
  }

  INFALL_FUNCTION void include(ConservedSums const& other) {
    mass += other.mass;
    kinetic += other.kinetic;
    potential += other.potential;
    external += other.external;
    tide += other.tide;
    moment = moment + other.moment;
    momentum = momentum + other.momentum;
    angular_momentum = angular_momentum + other.angular_momentum;
  }
};

/// What the external fields have given to the particles.
struct FieldWork {
  Triple<double> impulse;
  double energy;
  double input;  ///< The part of `energy` that is no loss of potential energy.

  /// In a kick of length `span` from the velocity `v`, where the fields' acceleration is part of a
  /// `total`.
  INFALL_FUNCTION static FieldWork of_kick(double m, Triple<double> const& v,
                                           Triple<double> const& external,
                                           Triple<double> const& total, double span) {
    Triple<double> const impulse = external * (m * span);
    return {impulse, dot(impulse, v + total * (0.5 * span)), 0};
  }

  INFALL_FUNCTION void include(FieldWork const& other) {
    impulse = impulse + other.impulse;
    energy += other.energy;
    input += other.input;
  }
};

}  // namespace infall
