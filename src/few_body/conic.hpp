#pragma once

#include "few_body/kepler.hpp"

namespace infall::few_body {

/// One body's orbit about another.
struct Conic {
  double mass;  ///< Of both, times G.
  Vector x;
  Vector v;

  [[nodiscard]] INFALL_FUNCTION double distance() const { return sqrt(norm2(x)); }
  /// For a unit of reduced mass.
  [[nodiscard]] INFALL_FUNCTION double energy() const { return 0.5 * norm2(v) - mass / distance(); }
  [[nodiscard]] INFALL_FUNCTION bool is_bound() const { return energy() < 0; }
  /// `direction` is that of time, 1 or -1.
  [[nodiscard]] INFALL_FUNCTION bool is_closing(double direction) const {
    return direction * dot(x, v) < 0;
  }

  [[nodiscard]] INFALL_FUNCTION double pericentre() const {
    double const semi_latus = norm2(cross(x, v)) / mass;
    return semi_latus / (1 + sqrt(max(1 + 2 * energy() / mass * semi_latus, 0.0)));
  }
  // These two are infinite unless it is bound.
  [[nodiscard]] INFALL_FUNCTION double apocentre() const {
    return is_bound() ? -mass / energy() - pericentre() : HUGE_VAL;
  }
  [[nodiscard]] INFALL_FUNCTION double period() const {
    constexpr double two_pi = 6.283185307179586;
    double const speed2 = -2 * energy();
    return speed2 > 0 ? two_pi * (mass / speed2) / sqrt(speed2) : HUGE_VAL;
  }

  /// Kepler's solution, at the same cost for any number of orbits.
  [[nodiscard]] INFALL_FUNCTION Conic after(double time) const {
    double const kept = energy();
    Conic later = *this;
    Kepler<OneLane>::drift(mass, kept < 0 ? std::remainder(time, period()) : time, false, later.x,
                           later.v);
    // Near a close pericentre, the rounding in the position is a large error in the energy.
    double const potential = mass / later.distance();
    if (potential > 2 * abs(kept))
      later.v = later.v * sqrt(2 * (kept + potential) / norm2(later.v));
    return later;
  }

  /// A time in which the bodies cannot come within `contact`: 0 if they have, and infinite if they
  /// are not on course to. Steps of this length close in on the contact.
  [[nodiscard]] INFALL_FUNCTION double time_before(double contact, double direction) const {
    constexpr double slack = 1e-4;
    constexpr double near_miss = 0.05;
    if (contact == 0) return HUGE_VAL;
    double const r = distance();
    if (r <= contact * (1 + slack)) return 0;
    bool const is_on_course =
        (is_bound() || is_closing(direction)) && pericentre() < contact + near_miss * r;
    return is_on_course ? 0.5 * (r - contact) / sqrt(norm2(v) + 2 * mass / r) : HUGE_VAL;
  }
};

}  // namespace infall::few_body
