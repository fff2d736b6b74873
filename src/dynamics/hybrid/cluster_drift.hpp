#pragma once

// One cluster's motion under its hard forces. Its bodies share fourth-order Hermite
// steps (Makino and Aarseth 1992). In each, a group then moves among the paths of its perturbers.

#include "dynamics/hybrid/grouping.hpp"
#include "dynamics/hybrid/soft_kick.hpp"
#include "few_body/advance.hpp"

namespace infall::hybrid {

struct DriftSettings {
  Changeover changeover;
  double span;
  double g;
  double thermal;  ///< G times a mean star's m v^2.
  double pace;     ///< A step's share of the time in which a pair moves about.
  /// A weaker tide on a group is left out, unless its energy is over this share of `thermal`.
  double least_tide;
  few_body::Accuracy accuracy;
  int rank;
};

/// A Merger, as a kernel can write it. Its time is from the start of the drift.
struct Collision {
  double time;
  Star star;
  std::uint64_t lost_id;
  double lost_mass;
  double energy;
};

struct DriftCounts {
  unsigned long long extra_steps;  ///< Of single bodies, beyond one each.
  int collisions;
  int stuck;                    ///< The clusters for which no step was short enough.
  unsigned long long stuck_id;  ///< Of a star in one of them.
};

/// A group feels its perturbers' hard forces. All other tides come with the kicks.
struct HardTides : few_body::NoField {
  Changeover changeover;
};

/// A quick drift stops where the cluster needs a regularised step or many short ones, since
/// thousands of others would wait for it. A thorough one can go on from there.
enum class Effort : std::uint8_t { quick, thorough };

template <Effort Kind>
struct ClusterDrift {
  DriftSettings const& settings;
  Members members;
  ClusterBodies bodies;
  few_body::Perturber* perturbers;  ///< Room for as many as the cluster has stars.
  // All clusters share these.
  Collision* collisions;
  DriftCounts* counts;
  double time = 0;

  /// Needs the opening kick to be complete, and completes the closing one. False if it has stopped
  /// at `time`, and a thorough drift must go on.
  INFALL_FUNCTION bool run() {
    constexpr int most_work = Kind == Effort::quick ? 16 : 1 << 21;
    constexpr int work_with_groups = 3;
    unsigned long long extra_steps = 0;
    for (int work = 0; time != settings.span && work < most_work;
         work += has_groups() ? work_with_groups : 1) {
      Grouping{members, settings.g, settings.thermal, tight_share * settings.changeover.radius,
               bodies}
          .arrange();
      double const left = settings.span - time;
      double const parts = max(std::ceil(abs(left) / longest_step()), 1.0);
      double const dt = left / parts;
      if (time + dt == time || !step(dt)) break;
      if (time != 0) extra_steps += bodies.count([](Body const& /*body*/) { return true; });
      time = parts == 1 ? settings.span : time + dt;
    }
    bool const has_arrived = time == settings.span;
    if (has_arrived) soft_kick().complete();
    bodies.crew.once([&] {
      if (extra_steps > 0 && members[0].owner == settings.rank) {
        Kokkos::atomic_add(&counts->extra_steps, extra_steps);
      }
      if (has_arrived || Kind == Effort::quick) return;
      if (Kokkos::atomic_fetch_add(&counts->stuck, 1) == 0) counts->stuck_id = members[0].id;
    });
    return has_arrived;
  }

  [[nodiscard]] INFALL_FUNCTION SoftKick soft_kick() const {
    return {bodies.crew, members, settings.changeover, settings.span, settings.g};
  }

 private:
  [[nodiscard]] INFALL_FUNCTION bool has_groups() const {
    return bodies.count([](Body const& body) { return body.count > 1; }) > 0;
  }

  /// Also lets a group that is not confined reach as far as its neighbours leave room for.
  [[nodiscard]] INFALL_FUNCTION double longest_step() const {
    constexpr double room_share = 0.1;
    // A strong perturber shortens the steps by up to the root of this.
    constexpr double most_care = 50;
    bodies.each([&](Body& body) {
      double rate2 = 0;
      double nearest2 = HUGE_VAL;
      for (Body const& other : bodies) {
        if (!body.feels(other)) continue;
        double const r2 = norm2(other.start.x - body.start.x);
        double const inverse = rsqrt(r2);
        double const speed2 =
            0.25 * norm2(other.start.v - body.start.v) + 2 * (body.mass + other.mass) * inverse;
        double const care =
            1 + min(4 * strain(body, other, r2 * r2 * inverse, settings.thermal), most_care);
        rate2 = max(rate2, care * speed2 * inverse * inverse);
        nearest2 = min(nearest2, r2);
      }
      body.nearest2 = nearest2;
      body.longest_step = settings.pace / sqrt(rate2);
    });
    bodies.each([&](Body& body) {
      if (body.count == 1 || body.reach >= body.shape.most_width || body.nearest2 == HUGE_VAL)
        return;
      body.reach = max(body.reach, room_share * sqrt(body.nearest2));
      body.longest_step = min(body.longest_step, body.shape.time_to_widen(body.reach));
    });
    double longest = HUGE_VAL;
    for (Body const& body : bodies) {
      if (body.count > 0) longest = min(longest, body.longest_step);
    }
    return longest;
  }

  /// `when` is the start or the end of the step.
  INFALL_FUNCTION void sum_force(Body& body, Body::Motion Body::* when) const {
    Body::Motion& own = body.*when;
    Changeover::Derivatives sum{};
    for (Body const& other : bodies) {
      if (!body.feels(other)) continue;
      Vector const d = (other.*when).x - own.x;
      if (norm2(d) >= settings.changeover.radius * settings.changeover.radius) continue;
      Changeover::Derivatives const unit = settings.changeover.hard(d, (other.*when).v - own.v);
      sum = {sum.acceleration + unit.acceleration * other.mass, sum.jerk + unit.jerk * other.mass};
    }
    own.acceleration = sum.acceleration;
    own.jerk = sum.jerk;
  }

  INFALL_FUNCTION void move_centres(double dt) const {
    bodies.each([&](Body& body) {
      sum_force(body, &Body::start);
      Body::Motion const& from = body.start;
      body.end.x = from.x + (from.v + (from.acceleration + from.jerk * (dt / 3)) * (dt / 2)) * dt;
      body.end.v = from.v + (from.acceleration + from.jerk * (dt / 2)) * dt;
      body.push = {};
    });
    bodies.each([&](Body& body) { sum_force(body, &Body::end); });
    bodies.each([&](Body& body) {
      Body::Motion const& from = body.start;
      Body::Motion& to = body.end;
      to.v = from.v +
             (from.acceleration + to.acceleration + (from.jerk - to.jerk) * (dt / 6)) * (dt / 2);
      to.x = from.x + (from.v + to.v + (from.acceleration - to.acceleration) * (dt / 6)) * (dt / 2);
    });
  }

  /// False if a group could not be moved. A quick drift then leaves the stars as they were.
  [[nodiscard]] INFALL_FUNCTION bool step(double dt) const {
    move_centres(dt);
    if (has_groups()) {
      bodies.each([&](Body& body) {
        auto const perturbs_it = [&](Body const& other) { return perturbs(other, body); };
        body.is_perturbed = body.count > 1 && bodies.count(perturbs_it) > 0;
      });
      auto const needs_regularising = [](Body const& body) {
        return body.count > 1 && (body.is_perturbed || !body.is_keplerian);
      };
      if (Kind == Effort::quick && bodies.count(needs_regularising) > 0) return false;
      move_groups(dt);
      if (bodies.count([](Body const& body) { return body.is_stuck; }) > 0) return false;
    }
    bodies.each([&](Body const& body) {
      place(body, body.end.x + body.push.shift(dt), body.end.v + body.push.velocity);
    });
    return true;
  }

  /// Perturbed groups push other bodies, so they take turns. The others go with the first of them.
  INFALL_FUNCTION void move_groups(double dt) const {
    auto const next_perturbed = [&](Body const* body) {
      while (body != bodies.end() && !body->is_perturbed) ++body;
      return body;
    };
    Body const* const first = next_perturbed(bodies.begin());
    for (Body const* turn = first;;) {
      bodies.each([&](Body& body) {
        bool const has_turn = body.is_perturbed ? &body == turn : turn == first;
        if (body.count > 1 && has_turn) body.is_stuck = !move_group(body, dt);
      });
      if (turn != bodies.end()) turn = next_perturbed(turn + 1);
      if (turn == bodies.end()) return;
    }
  }

  [[nodiscard]] INFALL_FUNCTION bool perturbs(Body const& other, Body const& body) const {
    double const r2 = min(norm2(other.start.x - body.start.x), norm2(other.end.x - body.end.x));
    double const furthest = settings.changeover.radius + body.reach;
    return body.feels(other) && r2 < furthest * furthest &&
           body.coupling(other, r2 * sqrt(r2), settings.least_tide,
                         settings.least_tide * settings.thermal) > 1;
  }

  /// Within a group all of the force is integrated. So its members give back what the opening kick
  /// gave them of each other's soft pull ahead of time, and take it again when the step ends.
  INFALL_FUNCTION void kick_softly(few_body::Group& group, double span) const {
    for (int k = 0; k < group.count; ++k) {
      for (int other = 0; other < k; ++other) {
        Vector const d = group.phase.x[other] - group.phase.x[k];
        Vector const kick = d * (settings.changeover.soft_force(norm2(d)) * span);
        group.phase.v[k] = group.phase.v[k] + kick * group.mass[other];
        group.phase.v[other] = group.phase.v[other] - kick * group.mass[k];
      }
    }
  }

  /// Leaves the stars at the centre's end without its push, and with velocities about the centre.
  INFALL_FUNCTION bool move_group(Body& body, double dt) const {
    few_body::Group::Centre centre{};
    few_body::Group group = group_of(body, members.stars, settings.g, centre);
    kick_softly(group, time - 0.5 * settings.span);
    if constexpr (Kind == Effort::quick) {
      group.follow_conic(dt);
    } else if (!regularise(group, body, dt)) {
      return false;
    }
    kick_softly(group, 0.5 * settings.span - (time + dt));
    // Rounded to the places that doubles have there, with the energy kept.
    few_body::round_about(body.end.x, group);
    for (int k = 0; k < group.count; ++k) {
      members.stars[group.labels[k]].x = group.phase.x[k];
      members.stars[group.labels[k]].v = group.phase.v[k];
    }
    return true;
  }

  /// Takes the members of `body` among its perturbers, and pushes those and its centre.
  INFALL_FUNCTION bool regularise(few_body::Group& group, Body& body, double dt) const {
    few_body::Surroundings<HardTides> outside{perturbers, 0, {{}, settings.changeover}};
    for (Body const& other : bodies) {
      if (!body.is_perturbed || !perturbs(other, body)) continue;
      perturbers[outside.count++] = {other.mass,
                                     {other.start.x - body.start.x, other.start.v - body.start.v,
                                      other.end.x - body.end.x, other.end.v - body.end.v, dt}};
    }
    // A group with little energy may lose a larger share of it.
    constexpr double most_easing = 100;
    few_body::Accuracy accuracy = settings.accuracy;
    double const binding = 0.125 * body.mass * body.shape.binding2;
    accuracy.tolerance *= min(max(most_easing * settings.thermal / binding, 1.0), most_easing);
    for (double now = 0;;) {
      few_body::Arrival const arrival = few_body::advance(group, outside, now, dt, accuracy);
      if (arrival.kind == few_body::Arrival::Kind::failure) return false;
      if (arrival.kind == few_body::Arrival::Kind::end) break;
      now = arrival.time;
      merge(group, arrival, outside, {body.start.x, body.start.v, body.end.x, body.end.v, dt});
    }

    auto const add = [](few_body::Push& sum, few_body::Push const& push) {
      sum = {sum.velocity + push.velocity, sum.moment + push.moment};
    };
    if (body.is_perturbed) add(body.push, outside.on_centre.taken);
    int listed = 0;
    for (Body* other = bodies.begin(); listed < outside.count; ++other) {
      if (perturbs(*other, body)) add(other->push, perturbers[listed++].reaction.taken);
    }
    return true;
  }

  INFALL_FUNCTION void place(Body const& body, Vector const& x, Vector const& v) const {
    for (int k = 0; k < body.count; ++k) {
      Star& star = members.stars[body.stars[k]];
      star.x = body.count == 1 ? x : star.x + (x - body.end.x);
      star.v = body.count == 1 ? v : star.v + v;
    }
  }

  INFALL_FUNCTION void merge(few_body::Group& group, few_body::Arrival const& contact,
                             few_body::Surroundings<HardTides> const& outside,
                             few_body::Path const& centre) const {
    Star const& first = members.stars[group.labels[contact.first]];
    Star const& second = members.stars[group.labels[contact.second]];
    bool const keeps_first =
        first.mass > second.mass || (first.mass == second.mass && first.id < second.id);
    int const kept_slot = keeps_first ? contact.first : contact.second;
    int const lost_slot = keeps_first ? contact.second : contact.first;
    Star& kept = members.stars[group.labels[kept_slot]];
    Star& lost = members.stars[group.labels[lost_slot]];

    double const before = group.energy() + outside.tidal_energy(group, contact.time);
    group.merge(kept_slot, lost_slot);
    double const after = group.energy() + outside.tidal_energy(group, contact.time);
    int const slot = kept_slot == group.count ? lost_slot : kept_slot;
    kept.mass += lost.mass;
    kept.radius = group.radius[slot];
    kept.x = centre.position(contact.time) + group.phase.x[slot];
    kept.v = centre.velocity(contact.time) + group.phase.v[slot];
    lost.is_lost = 1;
    if (lost.owner != settings.rank) return;
    collisions[Kokkos::atomic_fetch_add(&counts->collisions, 1)] = {
        time + contact.time, kept, lost.id, lost.mass, (before - after) / settings.g};
  }
};

}  // namespace infall::hybrid
