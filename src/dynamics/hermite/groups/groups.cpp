#include "dynamics/hermite/groups/groups.hpp"

#include "core/arrays/triples.hpp"

namespace infall::hermite {

void Groups::add_member(few_body::Group& group, int star, Vector const& x, Vector const& v) const {
  group.add(star, g_ * set_->stars[star].motion.mass, set_->radii.empty() ? 0 : set_->radii[star],
            x, v);
}

Body Groups::make_body(few_body::Group members, Body const& origin) {
  Body body{members.labels[0], 0, origin.position + members.phase.x[0],
            origin.velocity + members.phase.v[0]};
  auto const mass_of = [&](int star) { return set_->stars[star].motion.mass; };
  for (int const star : std::span(members.labels, members.count)) {
    body.mass += mass_of(star);
    if (mass_of(star) > mass_of(body.star)) body.star = star;
    is_dormant_[star] = 1;
  }
  is_dormant_[body.star] = 0;
  heaviest_ = std::max(heaviest_, body.mass);
  if (members.count == 1) return body;

  auto const [x, v] = members.centre();
  body.position = origin.position + x;
  body.velocity = origin.velocity + v;
  auto& group = groups_[body.star] = std::make_unique<Subsystem>(Subsystem{members, body});
  few_body::Hierarchy const shape = few_body::hierarchy_of(members);
  group->width = shape.most_width < HUGE_VAL ? shape.most_width : shape.width;
  group->coupled = coupled_for(*group, shape);
  return body;
}

double Groups::coupled_for(double inertia, double width) const {
  return limits_.coupled_for(g_ * mean_mass_ / width * (inertia / width / width) / kinetic_energy_);
}

double Groups::coupled_for(Subsystem const& group, few_body::Hierarchy const& shape) const {
  double const growth = group.width / shape.width;
  return coupled_for(group.members.inertia() / g_ * growth * growth, group.width);
}

double Groups::extent_of(int star) const {
  Subsystem const* const group = at(star);
  if (group == nullptr) return set_->radii.empty() ? 0 : set_->radii[star];
  return group->width + std::ranges::max(std::span(group->members.radius, group->members.count));
}

Watch Groups::watch_for(Body const& body) const {
  // Of the distance at which a body starts to matter, for what it moves in a step.
  constexpr double margin = 1.3;
  Watch watch{has_radii() ? margin * (extent_of(body.star) + largest_radius_) : 0};
  Subsystem const* const group = at(body.star);
  if (group == nullptr) return watch;
  double const reach = group->width / group->coupled;
  double const weight = few_body::tidal_weight(heaviest_, body.mass);
  watch.reach = std::max(watch.reach, margin * reach * std::cbrt(weight));
  bool const is_full = group->perturbers.size() >= GroupLimits::most_perturbers;
  watch.core = (is_full ? reach / GroupLimits::strong : reach) / margin;
  if (has_fields()) watch.rate = 0.5 * g_ * body.mass / reach / reach / reach;
  return watch;
}

void Groups::set_awake(Subsystem& group, bool is_awake) {
  if (std::exchange(group.is_awake, is_awake) == is_awake) return;
  auto const place = std::ranges::lower_bound(awake_, group.centre.star);
  if (is_awake) {
    awake_.insert(place, group.centre.star);
  } else {
    awake_.erase(place);
  }
}

std::vector<int> Groups::advance_due() {
  std::vector<int> due;
  wanted_.clear();
  for (int const star : awake_) {
    if (!blocks_->is_due(star)) continue;
    due.push_back(star);
    wanted_.push_back(star);
    for (Subsystem::Link const& link : at(star)->perturbers) wanted_.push_back(link.star);
  }
  blocks_->borrow(wanted_);
  for (int const star : due) advance(*at(star));
  return due;
}

void Groups::advance(Subsystem& group) {
  BlockTime const now = blocks_->time();
  double const span = (now.now - group.time) * now.span;
  if (span == 0) return;
  if (!group.is_awake) {
    group.members.follow_conic(span);
    group.time = now.now;
    return;
  }

  wanted_.assign(1, group.centre.star);
  for (Subsystem::Link const& link : group.perturbers) wanted_.push_back(link.star);
  blocks_->borrow(wanted_);
  Body const first = std::exchange(group.centre, blocks_->body(group.centre.star));
  perturbers_.clear();
  for (Subsystem::Link& link : group.perturbers) {
    Body const body = blocks_->body(link.star);
    Subsystem::Link const old = std::exchange(link, group.link_to(body));
    perturbers_.push_back({g_ * body.mass, {old.x, old.v, link.x, link.v, span}});
  }
  few_body::Path const way{first.position, first.velocity, group.centre.position,
                           group.centre.velocity, span};
  Surroundings outside{perturbers_.data(), static_cast<int>(perturbers_.size()),
                       fields_->along(way, blocks_->time_at(group.time), span), way};
  double const first_tidal_energy = outside.field.callers_tidal_energy(group.members, 0);

  few_body::Accuracy const accuracy = limits_.accuracy_for(group.coupled);
  using Kind = few_body::Arrival::Kind;
  for (few_body::Arrival arrival{Kind::contact, 0}; arrival.kind != Kind::end;) {
    arrival = few_body::advance(group.members, outside, arrival.time, span, accuracy);
    if (arrival.kind == Kind::contact) merge(group, outside, arrival);
    if (arrival.kind == Kind::failure) {
      throw GroupFailure{group.members.labels[0], group.members.labels[1]};
    }
  }
  group.time = now.now;

  few_body::Push const& own = outside.on_centre.taken;
  // What the perturbers do not balance is the external fields' doing.
  Vector from_fields = own.velocity;
  for (std::size_t k = 0; k < perturbers_.size(); ++k) {
    few_body::Push const& push = perturbers_[k].reaction.taken;
    Subsystem::Link& link = group.perturbers[k];
    blocks_->push(link.star, push.shift(span), push.velocity);
    link.x = link.x + (push.shift(span) - own.shift(span));
    link.v = link.v + (push.velocity - own.velocity);
    from_fields = from_fields + push.velocity * (perturbers_[k].mass / (g_ * first.mass));
  }
  double const input = outside.input.taken + first_tidal_energy -
                       outside.field.callers_tidal_energy(group.members, span);
  blocks_->push(first.star, own.shift(span), own.velocity, has_fields() ? from_fields : Vector{},
                input);
  group.centre = blocks_->body(first.star);
}

void Groups::merge(Subsystem& group, Surroundings const& outside,
                   few_body::Arrival const& contact) {
  few_body::Group& members = group.members;
  bool const is_first_kept =
      std::pair(-members.mass[contact.first], members.labels[contact.first]) <
      std::pair(-members.mass[contact.second], members.labels[contact.second]);
  int kept = is_first_kept ? contact.first : contact.second;
  int const lost = is_first_kept ? contact.second : contact.first;
  int const star = members.labels[kept];
  int const lost_star = members.labels[lost];

  auto const energy = [&] {
    return members.energy() + outside.tidal_energy(members, contact.time);
  };
  double const before = energy();
  members.merge(kept, lost);
  if (kept == members.count) kept = lost;
  double const lost_mass = set_->stars[lost_star].motion.mass;
  double const mass = set_->stars[star].motion.mass += lost_mass;
  set_->radii[star] = members.radius[kept];
  largest_radius_ = std::max(largest_radius_, members.radius[kept]);

  few_body::Push const& push = outside.on_centre.taken;
  Vector const x = outside.centre.position(contact.time) + push.shift(contact.time);
  Vector const v = outside.centre.velocity(contact.time) + push.velocity;
  collisions_.push_back({star,
                         lost_star,
                         {.time = group.time * blocks_->time().span + contact.time,
                          .id = 0,
                          .lost_id = 0,
                          .lost_mass = lost_mass,
                          .mass = mass,
                          .position = vector3(x + members.phase.x[kept]),
                          .velocity = vector3(v + members.phase.v[kept]),
                          .energy = (before - energy()) / g_}});
}

void Groups::catch_up(std::span<int const> stars) {
  for (int const star : stars) {
    if (at(star) != nullptr) advance(*at(star));
  }
  blocks_->catch_up(stars);
}

std::vector<int> Groups::rearrange(std::span<int const> bodies, unsigned first_part,
                                   std::span<int const> neighbours) {
  auto const is_old = [&](int star) { return std::ranges::count(bodies, star) > 0; };
  std::vector<Subsystem*> perturbed;
  for (int const star : awake_) {
    auto const is_listed = [&](int body) { return at(star)->lists(body); };
    if (is_old(star) || std::ranges::none_of(bodies, is_listed)) continue;
    perturbed.push_back(at(star));
    advance(*at(star));
  }
  // Their forces are about to jump, which no step may straddle.
  std::vector<int> involved(bodies.begin(), bodies.end());
  involved.insert(involved.end(), neighbours.begin(), neighbours.end());
  catch_up(involved);

  Body const origin = blocks_->body(bodies.front());
  double total_mass = 0;
  for (int const star : bodies) total_mass += blocks_->body(star).mass;
  Star model{.motion{}, .own{}, .wish = HUGE_VAL, .nearest2 = HUGE_VAL, .nearest = -1};
  few_body::Group parts[2];
  int pooled = 0;
  for (int const star : bodies) {
    Star const old = blocks_->star(star);
    double const share = old.motion.mass / total_mass;
    model.motion.acceleration = model.motion.acceleration + old.motion.acceleration * share;
    model.field_kick = model.field_kick + old.field_kick * share;
    model.field_input += old.field_input * share;
    auto const pool = [&](int member, Vector const& x, Vector const& v) {
      add_member(parts[(first_part >> pooled++ & 1U) != 0 ? 0 : 1], member,
                 (old.motion.position - origin.position) + x,
                 (old.motion.velocity - origin.velocity) + v);
    };
    blocks_->make_dormant(star);
    is_dormant_[star] = 1;
    if (at(star) == nullptr) {
      pool(star, {}, {});
      continue;
    }
    set_awake(*at(star), false);
    std::unique_ptr<Subsystem> const group = std::move(groups_[star]);
    auto const& phase = group->members.phase;
    for (int k = 0; k < group->members.count; ++k) {
      pool(group->members.labels[k], phase.x[k] + phase.x_low[k], phase.v[k]);
    }
  }

  for (Subsystem* group : perturbed) {
    std::erase_if(group->perturbers,
                  [&](Subsystem::Link const& link) { return is_old(link.star); });
  }
  std::vector<int> made;
  for (few_body::Group const& part : parts) {
    if (part.count == 0) continue;
    Body const body = make_body(part, origin);
    if (at(body.star) != nullptr) at(body.star)->time = blocks_->time().now;
    model.motion.mass = body.mass;
    model.motion.position = body.position;
    model.motion.velocity = body.velocity;
    blocks_->place(body.star, model);
    made.push_back(body.star);
    for (Subsystem* group : perturbed) {
      auto& links = group->perturbers;
      links.insert(std::ranges::lower_bound(links, body.star, {}, &Subsystem::Link::star),
                   group->link_to(body));
    }
  }
  return made;
}

}  // namespace infall::hermite
