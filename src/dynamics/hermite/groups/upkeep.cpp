// The members of Regrouping that look after a body whose step has ended: its perturbers, its next
// step, and whether it can go on as it is.

#include "dynamics/hermite/groups/regrouping.hpp"

namespace infall::hermite {
namespace {

/// A list of perturbers is made to last this many steps.
constexpr double steps_ahead = 4;
/// A group that is not confined may widen by this factor in a step.
constexpr double widening = 1.5;
/// A hard binary may exceed its room by this factor, since block steps would serve it worse.
constexpr double hard_slack = 1.75;

/// At which a body of the least tidal weight would disturb as much.
double weighted_distance(Vector const& x, double mass, double group_mass) {
  double const weight = few_body::tidal_weight(mass, group_mass);
  return std::sqrt(norm2(x)) / (weight > 1 ? std::cbrt(weight) : 1);
}

/// The least time in which a perturber moves about the centre. A light one would not shorten the
/// centre's steps by itself.
double perturbers_time(Subsystem const& group, double g) {
  double rate2 = 0;
  for (Subsystem::Link const& link : group.perturbers) {
    double const r2 = norm2(link.x);
    rate2 = std::max(rate2, std::max(norm2(link.v), g * group.centre.mass / std::sqrt(r2)) / r2);
  }
  return 1 / std::sqrt(rate2);
}

/// Whether its parts are leaving each other, and are too far apart or too fast to be worth a group.
bool has_parted(few_body::Hierarchy const& shape, double passing_width, GroupLimits const& limits,
                double direction) {
  return (shape.width > passing_width || speed_ratio(shape.orbit) > 8) &&
         !shape.orbit.is_closing(direction) &&
         shape.parts_width < 0.25 * limits.broken * shape.orbit.distance();
}

}  // namespace

few_body::Conic Regrouping::orbit_of(Body const& body, Body const& other) const {
  return {groups_->g() * (body.mass + other.mass), other.position - body.position,
          other.velocity - body.velocity};
}

Regrouping::Room Regrouping::room_for(Body const& body, double coupled, double yields_to,
                                      std::span<Body const> neighbours) const {
  GroupLimits const& limits = groups_->limits();
  Room room;
  if (groups_->has_fields()) {
    double const rate = groups_->field_rate(body.position, body.velocity);
    room.clearance = std::cbrt(groups_->g() * body.mass / (2 * rate));
    room.width = limits.broken * room.clearance;
  }
  std::vector<double> distances;
  distances.reserve(neighbours.size());
  for (Body const& other : neighbours) {
    distances.push_back(weighted_distance(other.position - body.position, other.mass, body.mass));
    room.clearance = std::min(room.clearance, distances.back());
    double width = limits.broken * distances.back();
    if (Subsystem const* const group = groups_->at(other.star);
        group && group->width <= yields_to) {
      width = std::min(width, limits.paired * norm2(other.position - body.position) / group->width);
    }
    if (width >= room.width) continue;
    room.width = width;
    room.intruder = other;
  }
  room.passing_width = room.width;
  if (distances.size() > GroupLimits::most_perturbers) {
    auto const first_left_out = distances.begin() + GroupLimits::most_perturbers;
    std::ranges::nth_element(distances, first_left_out);
    double const crowded = GroupLimits::strong * coupled * *first_left_out;
    // A heavy binary feels a crowd less, and block steps would lose more of its energy.
    double const heaviness = std::max(0.5 * body.mass / groups_->mean_mass(), 1.0);
    room.width = std::min(room.width, std::cbrt(heaviness) * crowded);
    room.passing_width = std::min(room.width, GroupLimits::passing * crowded);
  }
  return room;
}

double Regrouping::contact_radius(double extent) const {
  return groups_->has_radii() ? 2 * (extent + groups_->largest_radius()) : 0;
}

Regrouping::Contact Regrouping::next_contact(Body const& body, double extent,
                                             std::span<Body const> neighbours) const {
  Contact next;
  if (!groups_->has_radii()) return next;
  bool const is_single = groups_->at(body.star) == nullptr;
  for (Body const& other : neighbours) {
    // A group looks out for itself.
    if (body.mass + other.mass == 0 || (is_single && groups_->at(other.star))) continue;
    double const time =
        orbit_of(body, other)
            .time_before(extent + groups_->extent_of(other.star), blocks_->time().direction());
    if (time < next.time) next = {time, other.star};
  }
  return next;
}

/// All that the group can ever reach, if its nearest neighbour leaves room for that.
double Regrouping::plan_width(Subsystem const& group, few_body::Hierarchy const& shape) {
  GroupLimits const& limits = groups_->limits();
  double const nearest = std::sqrt(blocks_->star(group.centre.star).nearest2);
  double const loose = std::max(widening * shape.width, limits.coupled * nearest);
  return shape.most_width <= std::max(loose, limits.broken * nearest) ? shape.most_width : loose;
}

std::vector<Regrouping::Change> Regrouping::look_after(std::span<int const> stars) {
  BlockTime const time = blocks_->time();
  std::vector<int> wanted(stars.begin(), stars.end());
  for (int const star : stars) {
    if (groups_->at(star) == nullptr) continue;
    for (Subsystem::Link const& link : groups_->at(star)->perturbers) wanted.push_back(link.star);
  }
  blocks_->borrow(wanted);

  std::vector<Change> changes;
  auto const note = [&](std::optional<Change> const& change) {
    if (change) changes.push_back(*change);
  };
  std::vector<Probe> probes;
  std::vector<Body> listed;
  for (int const star : stars) {
    double const step = std::min(blocks_->star(star).wish, std::abs(time.span));
    Subsystem* const group = groups_->at(star);
    if (group == nullptr) {
      probes.push_back(
          {blocks_->body(star), contact_radius(groups_->extent_of(star)), time.direction() * step});
      continue;
    }
    groups_->advance(*group);
    group->centre = blocks_->body(star);
    if (group->members.count == 1) {
      changes.push_back({star, -1});
      continue;
    }
    few_body::Hierarchy const shape = few_body::hierarchy_of(group->members);
    group->width = plan_width(*group, shape);
    if (time.now < group->surveyed_until && group->width <= group->surveyed_width &&
        !groups_->has_radii()) {
      listed.clear();
      for (Subsystem::Link const& link : group->perturbers) {
        listed.push_back(blocks_->body(link.star));
      }
      note(look_after(*group, listed));
      continue;
    }
    group->coupled = groups_->coupled_for(*group, shape);
    bool const is_passing = group->width < shape.most_width;
    group->surveyed_width = group->width * (is_passing ? 1.3 : 1.02);
    double const crowd =
        is_passing ? shape.width / (GroupLimits::passing * GroupLimits::strong) : 0;
    group->surveyed_until =
        time.span == 0 ? 0 : time.now + steps_ahead * step / std::abs(time.span);
    probes.push_back({group->centre,
                      std::max(std::max(group->surveyed_width, crowd) / group->coupled,
                               contact_radius(groups_->extent_of(star))),
                      time.direction() * steps_ahead * step});
  }

  std::vector<std::vector<Body>> const found = blocks_->survey(probes);
  wanted.clear();
  for (Probe const& probe : probes) wanted.push_back(probe.body.star);
  blocks_->borrow(wanted);
  for (std::size_t k = 0; k < probes.size(); ++k) {
    Body const& body = probes[k].body;
    if (Subsystem* const group = groups_->at(body.star)) {
      choose_perturbers(*group, found[k], probes[k].horizon);
      note(look_after(*group, found[k]));
      continue;
    }
    Contact const contact = next_contact(body, groups_->extent_of(body.star), found[k]);
    if (contact.time == 0) changes.push_back({body.star, contact.star});
    if (contact.time > 0) blocks_->limit_step(body.star, contact.time);
    blocks_->set_watch(body.star, groups_->watch_for(body));
  }
  return changes;
}

/// Those that will come nearest within the horizon.
void Regrouping::choose_perturbers(Subsystem& group, std::span<Body const> neighbours,
                                   double horizon) {
  std::vector<std::pair<double, Subsystem::Link>> chosen;
  for (Body const& body : neighbours) {
    Subsystem::Link const link = group.link_to(body);
    Vector const path = link.v * horizon;
    double const closing = -dot(link.x, path);
    double const share = closing > 0 ? std::min(closing / norm2(path), 1.0) : 0;
    double const distance = weighted_distance(link.x + path * share, body.mass, group.centre.mass);
    if (group.coupled * distance < group.surveyed_width) {
      chosen.emplace_back(distance, link);
    }
  }
  if (chosen.size() > GroupLimits::most_perturbers) {
    std::ranges::nth_element(
        chosen, chosen.begin() + GroupLimits::most_perturbers, {},
        [](auto const& entry) { return std::pair(entry.first, entry.second.star); });
    chosen.resize(GroupLimits::most_perturbers);
    std::ranges::sort(chosen, {}, [](auto const& entry) { return entry.second.star; });
  }
  std::vector<Subsystem::Link> const old = std::exchange(group.perturbers, {});
  for (auto const& [distance, link] : chosen) {
    // A path goes on from where it ended, since a jump would change the energy.
    auto const known = std::ranges::lower_bound(old, link.star, {}, &Subsystem::Link::star);
    group.perturbers.push_back(known != old.end() && known->star == link.star ? *known : link);
  }
}

std::optional<Regrouping::Change> Regrouping::look_after(Subsystem& group,
                                                         std::span<Body const> neighbours) {
  GroupLimits const& limits = groups_->limits();
  int const star = group.centre.star;
  few_body::Hierarchy const shape = few_body::hierarchy_of(group.members);
  Room const room = room_for(group.centre, group.coupled, group.width, neighbours);
  if (group.width > room.width) {
    group.width =
        std::min(group.width, std::max(widening * shape.width, limits.coupled * room.clearance));
  }
  bool const is_confined = group.width >= shape.most_width;
  if (!is_confined) blocks_->limit_step(star, shape.time_to_widen(group.width));
  blocks_->limit_step(star, 1.5 * blocks_->step_for(perturbers_time(group, groups_->g())));
  Contact const contact = next_contact(group.centre, groups_->extent_of(star), neighbours);
  if (contact.time > 0) blocks_->limit_step(star, contact.time);

  bool const is_perturbed =
      !group.perturbers.empty() || group.width > group.coupled * room.clearance;
  groups_->set_awake(group, is_perturbed || !is_confined || !group.members.is_safe_pair());
  blocks_->set_watch(star, groups_->watch_for(group.centre));

  double const direction = blocks_->time().direction();
  bool const is_hard = groups_->is_hard(shape.orbit);
  if (shape.width > room.width) {
    bool const can_wait = is_hard && shape.most_width < hard_slack * room.width && contact.time > 0;
    return Change{star, room.intruder ? room.intruder->star : -1, can_wait};
  }
  bool const is_passing = !is_confined && !is_hard && blocks_->nearest_of(star) >= 0;
  if (contact.time == 0 ||
      (is_passing && has_parted(shape, room.passing_width, limits, direction))) {
    return Change{star, -1};
  }
  return std::nullopt;
}

}  // namespace infall::hermite
