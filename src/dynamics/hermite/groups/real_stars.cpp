// The members of Groups that go from real stars to bodies at the start of a big step, and back at
// its end.

#include "dynamics/hermite/groups/groups.hpp"

namespace infall::hermite {
namespace {

/// The acceleration and potential, for G = 1, of a mass that lies `d` away.
Quad<double> field_of(double mass, Vector const& d) {
  if (mass == 0) return {};
  double const inverse = rsqrt(norm2(d));
  return join(d * (mass * inverse * inverse * inverse), -mass * inverse);
}

}  // namespace

Groups::Groups(Blocks& blocks, StarSet& set, double g, HostFields const& fields, double time,
               double span)
    : blocks_(&blocks),
      set_(&set),
      g_(g),
      fields_(&fields),
      limits_(GroupLimits::of(blocks.eta(), blocks.is_sixth_order())),
      bodies_(set.stars),
      is_dormant_(set.stars.size()),
      groups_(set.stars.size()) {
  for (double const radius : set.radii) largest_radius_ = std::max(largest_radius_, radius);
  load_groups();
  double const highest_speed = measure_bodies();

  std::vector<Watch> watches(bodies_.size());
  for (int star = 0; star < std::ssize(bodies_); ++star) {
    if (is_dormant(star)) continue;
    Subsystem* const group = at(star);
    if (group != nullptr)
      group->coupled = coupled_for(*group, few_body::hierarchy_of(group->members));
    watches[star] = watch_for(body_of(bodies_, star));
    if (group == nullptr) continue;
    set_awake(*group, !group->members.is_safe_pair() || !group->members.orbit(0, 1).is_bound() ||
                          !group->perturbers.empty() ||
                          fields.at(group->centre.position, group->centre.velocity, time).rate >
                              watches[star].rate);
  }
  blocks.load({bodies_, is_dormant_, watches, span, has_radii() ? 2 * highest_speed : 0, time});
}

double Groups::measure_bodies() {
  double mass = 0;
  int sources = 0;
  Vector momentum{};
  for (int star = 0; star < std::ssize(bodies_); ++star) {
    Motion const& motion = bodies_[star].motion;
    if (is_dormant(star) || motion.mass == 0) continue;
    mass += motion.mass;
    momentum = momentum + motion.velocity * motion.mass;
    heaviest_ = std::max(heaviest_, motion.mass);
    ++sources;
  }
  if (sources == 0) return 0;
  mean_mass_ = mass / sources;
  double most2 = 0;
  for (int star = 0; star < std::ssize(bodies_); ++star) {
    if (is_dormant(star)) continue;
    double const speed2 = norm2(bodies_[star].motion.velocity - momentum * (1 / mass));
    kinetic_energy_ += 0.5 * bodies_[star].motion.mass * speed2;
    if (bodies_[star].motion.mass > 0) mean_speed2_ += speed2 / sources;
    most2 = std::max(most2, speed2);
  }
  return std::sqrt(most2);
}

void Groups::load_groups() {
  std::vector<int> centres(bodies_.size());
  std::iota(centres.begin(), centres.end(), 0);
  for (SavedGroup const& saved : set_->groups) {
    few_body::Group members;
    for (int const star : saved.members) {
      Motion const& motion = set_->stars[star].motion;
      add_member(members, star, motion.position, motion.velocity);
    }
    Body const body = make_body(members, {});
    Motion& centre = bodies_[body.star].motion;
    centre.mass = body.mass;
    centre.position = body.position;
    centre.velocity = body.velocity;
    for (int const star : saved.members) centres[star] = body.star;
  }
  for (SavedGroup const& saved : set_->groups) {
    Subsystem& group = *at(centres[saved.members.front()]);
    for (int const star : saved.perturbers) {
      group.perturbers.push_back(group.link_to(body_of(bodies_, centres[star])));
    }
    std::ranges::sort(group.perturbers, {}, &Subsystem::Link::star);
  }
}

void Groups::finish() {
  for (auto const& group : groups_) {
    if (group) advance(*group);
  }
  blocks_->refresh();
  blocks_->unload(bodies_);

  for (int const star : awake_) add_back_reaction(*at(star));
  set_->groups.clear();
  for (int star = 0; star < std::ssize(bodies_); ++star) {
    if (is_dormant(star) || at(star) != nullptr) continue;
    set_->stars[star] = bodies_[star];
  }
  for (auto const& group : groups_) {
    if (group) resolve(*group);
  }
}

/// Gives the perturbers the field of the members, in place of their centre's.
void Groups::add_back_reaction(Subsystem const& group) {
  few_body::Group const& members = group.members;
  Motion const& centre = bodies_[group.centre.star].motion;
  for (Subsystem::Link const& link : group.perturbers) {
    Star& body = bodies_[link.star];
    Vector const d = centre.position - body.motion.position;
    Quad<double> more = field_of(-centre.mass, d);
    for (int k = 0; k < members.count; ++k) {
      more = more + field_of(members.mass[k] / g_, d + members.phase.x[k]);
    }
    body.own = body.own + more;
  }
}

/// Puts the members in the set, with their own forces and the centre's derivatives.
void Groups::resolve(Subsystem const& group) {
  Star const& centre = bodies_[group.centre.star];
  few_body::Group const& members = group.members;
  few_body::Group placed = members;
  few_body::round_about(centre.motion.position, placed);
  for (int k = 0; k < members.count; ++k) {
    Vector const& x = members.phase.x[k];
    Quad<double> own = centre.own + Quad<double>{0, 0, 0, -dot(xyz(centre.own), x)};
    auto const add_tide = [&](double mass, Vector const& d) {
      Quad<double> less = field_of(-mass, d);
      less.w -= dot(xyz(less), x);
      own = own + (field_of(mass, d - x) + less);
    };
    for (Subsystem::Link const& link : group.perturbers) {
      Motion const& body = bodies_[link.star].motion;
      Vector const d = body.position - centre.motion.position;
      Subsystem const* const other = at(link.star);
      if (other == nullptr) add_tide(body.mass, d);
      for (int j = 0; other != nullptr && j < other->members.count; ++j) {
        add_tide(other->members.mass[j] / g_, d + other->members.phase.x[j]);
      }
    }
    for (int other = 0; other < members.count; ++other) {
      if (other == k) continue;
      own = own + field_of(set_->stars[members.labels[other]].motion.mass,
                           placed.phase.x[other] - placed.phase.x[k]);
    }
    Star& star = set_->stars[members.labels[k]];
    double const mass = star.motion.mass;
    star = centre;
    star.own = own;
    star.motion.mass = mass;
    star.motion.position = placed.phase.x[k];
    star.motion.velocity = centre.motion.velocity + placed.phase.v[k];
  }

  if (members.count == 1) return;
  SavedGroup& saved = set_->groups.emplace_back();
  saved.members.assign(members.labels, members.labels + members.count);
  for (Subsystem::Link const& link : group.perturbers) {
    saved.perturbers.push_back(at(link.star) ? at(link.star)->members.labels[0] : link.star);
  }
}

}  // namespace infall::hermite
