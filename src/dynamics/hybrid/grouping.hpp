#pragma once

// Which stars of a cluster are regularised together. Groups are found anew for every Hermite step,
// so the stars are all the state that there is.

#include "dynamics/hybrid/crew.hpp"
#include "dynamics/hybrid/star.hpp"
#include "few_body/hierarchy.hpp"
#include "few_body/surroundings.hpp"

namespace infall::hybrid {

/// What the Hermite steps see: a star, or the centre of a group. Masses are times G.
struct Body {
  struct Motion {
    Vector x;
    Vector v;
    Vector acceleration;
    Vector jerk;
  };

  int count;  ///< 0 for a star that is in another body, or lost.
  int stars[few_body::most_members];
  int partner;
  bool lacks_room;
  bool is_perturbed;
  bool is_stuck;
  double mass;
  double radius;  ///< Its largest star's.
  Motion start;
  Motion end;
  few_body::Push push;  ///< From the extents of groups, in this step.
  double nearest2;      ///< To another body.
  double longest_step;

  // For a group.
  double reach;     ///< Its width stays under this in the step.
  double gyration;  ///< Its moment of inertia over its width squared.
  few_body::Hierarchy shape;
  bool is_keplerian;  ///< Two stars that never touch.

  [[nodiscard]] INFALL_FUNCTION bool feels(Body const& other) const {
    return &other != this && other.count > 0 && mass + other.mass > 0;
  }

  /// How much the group's extent matters to `other`, at a distance cubed of `r3`: the tide over
  /// `tide` times its own pull, or the energy of its quadrupole over `energy`, whichever is more.
  [[nodiscard]] INFALL_FUNCTION double coupling(Body const& other, double r3, double tide,
                                                double energy) const {
    if (count == 1) return 0;
    return max(few_body::tidal_weight(other.mass, mass) * reach / tide,
               other.mass * gyration / energy) *
           reach * reach / r3;
  }
};

/// Over 1 for bodies that are better in one group, since a perturber's pushes are right only to the
/// second order in the step. `thermal` is G times a mean star's m v^2.
INFALL_FUNCTION double strain(Body const& a, Body const& b, double r3, double thermal) {
  constexpr double tide = 0.027;
  double const energy = 0.02 * thermal;
  return max(a.coupling(b, r3, tide, energy), b.coupling(a, r3, tide, energy));
}

/// Whether two groups are too close for each to see the other as a point, which leaves out the
/// energy between their quadrupoles.
INFALL_FUNCTION bool are_entangled(Body const& a, Body const& b, double r2, double thermal) {
  constexpr double most_share = 1e-4;
  if (a.count == 1 || b.count == 1) return false;
  double const both = a.reach * b.reach / r2;
  return a.gyration * b.gyration * both * both > most_share * thermal * sqrt(r2);
}

/// The members of a body, about their centre of mass, which goes to `centre`.
INFALL_FUNCTION few_body::Group group_of(Body const& body, Star const* stars, double g,
                                         few_body::Group::Centre& centre) {
  few_body::Group group;
  for (int k = 0; k < body.count; ++k) {
    Star const& star = stars[body.stars[k]];
    group.add(body.stars[k], g * star.mass, star.radius, star.x, star.v);
  }
  centre = group.centre();
  return group;
}

/// A body in the place of each of a cluster's stars.
struct ClusterBodies {
  Crew crew;
  Body* bodies;
  int size;

  [[nodiscard]] INFALL_FUNCTION Body* begin() const { return bodies; }
  [[nodiscard]] INFALL_FUNCTION Body* end() const { return bodies + size; }

  /// The crew visits those that have stars.
  template <class Visit>
  INFALL_FUNCTION void each(Visit const& visit) const {
    crew.each(size, [&](int i) {
      if (bodies[i].count > 0) visit(bodies[i]);
    });
  }

  template <class Has>
  [[nodiscard]] INFALL_FUNCTION int count(Has const& has) const {
    int found = 0;
    for (Body const& body : *this) found += body.count > 0 && has(body) ? 1 : 0;
    return found;
  }
};

struct Grouping {
  Members members;
  double g;
  double thermal;  ///< G times a mean star's m v^2.
  double tight;    ///< Pairs within this distance join, unless they pass too fast to be deflected.
  ClusterBodies const& bodies;

  /// Makes bodies of the stars. Where a group would have too many, only tighter pairs join.
  INFALL_FUNCTION void arrange() {
    constexpr int most_tries = 5;
    for (int tries = 1; tries <= most_tries; ++tries, tight *= 0.25) {
      part();
      while (choose_partners()) join_partners();
      if (bodies.count([](Body const& body) { return body.lacks_room; }) == 0) return;
    }
  }

 private:
  INFALL_FUNCTION void part() const {
    bodies.crew.each(bodies.size, [&](int k) {
      Star const& star = members[k];
      Body& body = bodies.bodies[k];
      body.count = star.is_lost != 0 ? 0 : 1;
      body.stars[0] = members.indices[k];
      body.partner = -1;
      body.lacks_room = body.is_perturbed = body.is_stuck = false;
      body.mass = g * star.mass;
      body.radius = star.radius;
      body.start.x = star.x;
      body.start.v = star.v;
    });
  }

  [[nodiscard]] INFALL_FUNCTION bool must_join(Body const& a, Body const& b, double r2) const {
    // Of v^2 r / (G m), which is 2 on a parabola.
    constexpr double most_speed_ratio = 8;
    // No Hermite step closes a gap of so many radii.
    constexpr double contact_margin = 3;
    // A wider group would have strong perturbers of its own, and take in the whole cluster.
    double const widest = 2 * tight;
    double const contact = contact_margin * (a.radius + b.radius);
    double const mass = a.mass + b.mass;
    if (are_entangled(a, b, r2, thermal)) return true;
    if (r2 > widest * widest && r2 > contact * contact) return false;
    double const r = sqrt(r2);
    return r < contact ||
           (r < tight && norm2(b.start.v - a.start.v) * r < most_speed_ratio * mass) ||
           strain(a, b, r * r2, thermal) > 1;
  }

  /// Gives each body the nearest that it must join, and says whether any has one.
  [[nodiscard]] INFALL_FUNCTION bool choose_partners() const {
    bodies.each([&](Body& body) {
      int partner = -1;
      double least2 = HUGE_VAL;
      for (int j = 0; j < bodies.size; ++j) {
        Body const& other = bodies.bodies[j];
        double const r2 = norm2(other.start.x - body.start.x);
        if (!body.feels(other) || r2 >= least2 || !must_join(body, other, r2)) continue;
        if (body.count + other.count > few_body::most_members) {
          body.lacks_room = true;
          continue;
        }
        partner = j;
        least2 = r2;
      }
      body.partner = partner;
    });
    return bodies.count([](Body const& body) { return body.partner >= 0; }) > 0;
  }

  /// Joins those that chose each other, as the closest pair has.
  INFALL_FUNCTION void join_partners() const {
    bodies.crew.each(bodies.size, [&](int i) {
      int const j = bodies.bodies[i].partner;
      if (j > i && bodies.bodies[j].partner == i) join(bodies.bodies[i], bodies.bodies[j]);
    });
  }

  INFALL_FUNCTION void join(Body& body, Body& other) const {
    for (int k = 0; k < other.count; ++k) body.stars[body.count++] = other.stars[k];
    other.count = 0;
    body.lacks_room = body.lacks_room || other.lacks_room;
    body.mass += other.mass;
    body.radius = max(body.radius, other.radius);
    few_body::Group::Centre centre{};
    few_body::Group const group = group_of(body, members.stars, g, centre);
    body.start.x = centre.x;
    body.start.v = centre.v;
    body.shape = few_body::hierarchy_of(group);
    body.is_keplerian = group.is_safe_pair();
    double const width = body.shape.width;
    body.gyration = group.inertia() / (width * width);
    body.reach = body.shape.most_width < 2 * max(width, tight) ? body.shape.most_width : 2 * width;
  }
};

}  // namespace infall::hybrid
