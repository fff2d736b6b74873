#pragma once

#include "few_body/bodies.hpp"
#include "few_body/conic.hpp"

namespace infall::few_body {

/// A few stars about their centre of mass, for one thread. Some of them have mass.
struct Group {
  int count = 0;
  int labels[most_members]{};     ///< The caller's.
  double mass[most_members]{};    ///< Times G.
  double radius[most_members]{};  ///< Members merge when they touch.
  Phase<most_members, double> phase{};

  /// There must be room. Call `centre` after the last.
  INFALL_FUNCTION void add(int label, double own_mass, double own_radius, Vector const& x,
                           Vector const& v) {
    labels[count] = label;
    mass[count] = own_mass;
    radius[count] = own_radius;
    phase.x[count] = x;
    phase.x_low[count] = {};
    phase.v[count++] = v;
    phase.step = 0;
  }

  struct Centre {
    Vector x;
    Vector v;
  };
  /// Moves the members to their centre of mass, and returns where that was.
  INFALL_FUNCTION Centre centre() {
    // From a member, so that a distant origin costs no digits.
    Centre const origin{phase.x[0], phase.v[0]};
    Centre mean{};
    double const total = total_mass();
    for (int k = 0; k < count; ++k) {
      phase.x[k] = phase.x[k] - origin.x;
      phase.v[k] = phase.v[k] - origin.v;
      mean = {mean.x + phase.x[k] * (mass[k] / total), mean.v + phase.v[k] * (mass[k] / total)};
    }
    for (int k = 0; k < count; ++k) {
      phase.x[k] = phase.x[k] - mean.x;
      phase.v[k] = phase.v[k] - mean.v;
    }
    return {origin.x + mean.x, origin.v + mean.v};
  }

  [[nodiscard]] INFALL_FUNCTION double total_mass() const {
    double sum = 0;
    for (int k = 0; k < count; ++k) sum += mass[k];
    return sum;
  }

  [[nodiscard]] INFALL_FUNCTION Conic orbit(int first, int second) const {
    return {mass[first] + mass[second],
            (phase.x[second] - phase.x[first]) + (phase.x_low[second] - phase.x_low[first]),
            phase.v[second] - phase.v[first]};
  }

  /// Changes a pair's relative motion by so much, about its own centre of mass.
  INFALL_FUNCTION void nudge(int first, int second, Vector const& dx, Vector const& dv) {
    double const total = mass[first] + mass[second];
    phase.x_low[first] = phase.x_low[first] - dx * (mass[second] / total);
    phase.x_low[second] = phase.x_low[second] + dx * (mass[first] / total);
    phase.v[first] = phase.v[first] - dv * (mass[second] / total);
    phase.v[second] = phase.v[second] + dv * (mass[first] / total);
  }

  /// Takes a group of two along its conic.
  INFALL_FUNCTION void follow_conic(double time) {
    if (time == 0) return;
    Conic const later = orbit(0, 1).after(time);
    for (int k = 0; k < 2; ++k) {
      double const share = (k == 0 ? -mass[1] : mass[0]) / later.mass;
      phase.x[k] = later.x * share;
      phase.x_low[k] = {};
      phase.v[k] = later.v * share;
    }
  }

  /// Times G.
  [[nodiscard]] INFALL_FUNCTION double energy() const {
    double sum = 0;
    for (int k = 0; k < count; ++k) {
      sum += 0.5 * mass[k] * norm2(phase.v[k]);
      for (int other = 0; other < k; ++other) {
        if (mass[k] * mass[other] > 0) sum -= mass[k] * mass[other] / orbit(other, k).distance();
      }
    }
    return sum;
  }

  /// The greatest distance between members that have a bit in `chosen`.
  [[nodiscard]] INFALL_FUNCTION double width_of(unsigned chosen) const {
    double most2 = 0;
    for (int k = 0; k < count; ++k) {
      for (int other = 0; other < k; ++other) {
        if ((chosen >> k & chosen >> other & 1U) != 0) most2 = max(most2, norm2(orbit(other, k).x));
      }
    }
    return sqrt(most2);
  }

  /// About the centre, times G.
  [[nodiscard]] INFALL_FUNCTION double inertia() const {
    double sum = 0;
    for (int k = 0; k < count; ++k) sum += mass[k] * norm2(phase.x[k]);
    return sum;
  }

  struct Contact {
    double time = HUGE_VAL;  ///< As Conic::time_before.
    int first = 0;
    int second = 0;
  };
  [[nodiscard]] INFALL_FUNCTION Contact next_contact(double direction) const {
    Contact next;
    for (int k = 0; k < count; ++k) {
      for (int other = 0; other < k; ++other) {
        if (mass[k] + mass[other] == 0) continue;
        double const time = orbit(other, k).time_before(radius[k] + radius[other], direction);
        if (time < next.time) next = {time, other, k};
      }
    }
    return next;
  }

  /// Whether it is two stars that never touch if they are left alone.
  [[nodiscard]] INFALL_FUNCTION bool is_safe_pair() const {
    double const contact = radius[0] + radius[1];
    return count == 2 && (contact == 0 || orbit(0, 1).pericentre() > contact);
  }

  /// Gives `kept` the mass, momentum and volume of both. The last member takes the place of `lost`.
  INFALL_FUNCTION void merge(int kept, int lost) {
    Conic const pair = orbit(kept, lost);
    phase.x[kept] = phase.x[kept] + pair.x * (mass[lost] / pair.mass);
    phase.v[kept] = phase.v[kept] + pair.v * (mass[lost] / pair.mass);
    mass[kept] = pair.mass;
    radius[kept] = std::cbrt(radius[kept] * radius[kept] * radius[kept] +
                             radius[lost] * radius[lost] * radius[lost]);
    int const last = --count;
    labels[lost] = labels[last];
    mass[lost] = mass[last];
    radius[lost] = radius[last];
    phase.x[lost] = phase.x[last];
    phase.x_low[lost] = phase.x_low[last];
    phase.v[lost] = phase.v[last];
    phase.step = 0;
  }
};

/// How much more a body of mass `other` disturbs a group than its distance alone says. The least,
/// 1, is for the group's own effect on that body.
INFALL_FUNCTION double tidal_weight(double other, double group) {
  return max(2 * other / group, 1.0);
}

}  // namespace infall::few_body
