#pragma once

// A group as a tree of Kepler pairs, which says how wide it can get and where it would break.

#include "few_body/group.hpp"

namespace infall::few_body {

/// One star, or two parts in orbit about each other.
struct Hierarchy {
  unsigned members;  ///< A bit for each.
  double mass;
  Vector x;
  Vector v;

  unsigned first_part = 0;
  Conic orbit{};
  double width = 0;        ///< Between its furthest members, now.
  double parts_width = 0;  ///< Now, of both.
  double most_width = 0;   ///< Ever. Infinite unless all its orbits are bound and stable.
  double binding2 = 0;     ///< The highest G m / |a| of its orbits.
  /// The square of the speed at which it may come apart.
  double escape2 = 0;

  [[nodiscard]] INFALL_FUNCTION Hierarchy joined_with(Hierarchy const& other,
                                                      Group const& group) const {
    // Within about this many widths, an outer orbit exchanges energy with the inner ones.
    constexpr double stable_ratio = 3;
    Conic const outer{mass + other.mass, other.x - x, other.v - v};
    double const share = other.mass / outer.mass;
    double const inner_most = most_width + other.most_width;
    double const inner_binding2 = max(binding2, other.binding2);
    bool const is_stable = outer.pericentre() >= stable_ratio * inner_most;
    return {members | other.members,
            outer.mass,
            x + outer.x * share,
            v + outer.v * share,
            members,
            outer,
            group.width_of(members | other.members),
            width + other.width,
            is_stable ? outer.apocentre() + inner_most : HUGE_VAL,
            max(inner_binding2, 2 * abs(outer.energy())),
            max(2 * outer.energy(), 0.0) + (is_stable ? 0 : inner_binding2)};
  }

  /// The least time in which it can grow to that width.
  [[nodiscard]] INFALL_FUNCTION double time_to_widen(double wider) const {
    return (wider - width) / (1.5 * sqrt(escape2 + 2 * mass / wider));
  }
};

/// Joins the nearest two parts, until one is left.
INFALL_FUNCTION Hierarchy hierarchy_of(Group const& group) {
  Hierarchy parts[most_members];
  for (int k = 0; k < group.count; ++k) {
    parts[k] = {1U << k, group.mass[k], group.phase.x[k], group.phase.v[k]};
  }
  for (int count = group.count; count > 1; --count) {
    int first = 0;
    int second = 1;
    double least = HUGE_VAL;
    for (int k = 0; k < count; ++k) {
      for (int other = k + 1; other < count; ++other) {
        double const r2 = norm2(parts[other].x - parts[k].x);
        if (!(r2 < least) || parts[k].mass + parts[other].mass == 0) continue;
        least = r2;
        first = k;
        second = other;
      }
    }
    parts[first] = parts[first].joined_with(parts[second], group);
    parts[second] = parts[count - 1];
  }
  return parts[0];
}

}  // namespace infall::few_body
