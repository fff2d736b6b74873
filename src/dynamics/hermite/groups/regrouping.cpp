#include "dynamics/hermite/groups/regrouping.hpp"

namespace infall::hermite {
namespace {

constexpr unsigned all_members = ~0U;
/// Of the width at which it would split, a group forms at this share, or at the second if it is not
/// about to widen.
constexpr double forming_share = 0.5;
constexpr double steady_share = 0.8;

/// A pair, or a few stars without a sun among them. All their encounters then share one accuracy,
/// far beyond the block steps', which a chaotic system needs.
bool is_multiple_star(std::vector<Star> const& stars) {
  if (stars.size() < 2 || stars.size() > few_body::most_members) return false;
  std::vector<double> masses;
  masses.reserve(stars.size());
  for (Star const& star : stars) masses.push_back(star.motion.mass);
  std::ranges::sort(masses, std::greater{});
  return masses[0] > 0 && (stars.size() == 2 || masses[1] >= 0.01 * masses[0]);
}

}  // namespace

bool Regrouping::begin(std::vector<Star> const& stars) {
  std::vector<int> all(stars.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Report> alerts;
  if (!is_multiple_star(stars) || !try_to_join(all, Motive::encounter)) {
    for (int const i : all) {
      if (stars[i].nearest < 0) continue;
      Motion const& own = stars[i].motion;
      Motion const& other = stars[stars[i].nearest].motion;
      if (may_form_group({own.position, own.velocity, own.acceleration}, own.mass,
                         {other.position, other.velocity, other.acceleration}, other.mass,
                         groups_->g(), 1)) {
        alerts.push_back({i, stars[i].nearest, 0, true, false, false});
      }
    }
  }
  join_close_pairs(alerts);
  bool const has_groups = !made_.empty();
  settle();
  return has_groups;
}

void Regrouping::review(std::vector<int> due, std::span<Report const> alerts) {
  if (due.empty() && alerts.empty()) return;
  std::vector<int> surprised;
  for (Report const& alert : alerts) {
    Subsystem const* const own = groups_->at(alert.star);
    if (alert.is_watched &&
        (groups_->has_radii() || (own != nullptr && blocks_->time().now >= own->surveyed_until))) {
      due.push_back(alert.star);
    }
    Subsystem* const other = alert.intrudes ? groups_->at(alert.nearest) : nullptr;
    if (other == nullptr || other->lists(alert.star)) continue;
    other->surveyed_until = 0;
    surprised.push_back(alert.nearest);
    due.push_back(alert.nearest);
  }
  groups_->catch_up(surprised);
  std::ranges::sort(due);
  due.erase(std::unique(due.begin(), due.end()), due.end());

  for (Change const& change : look_after(due)) apply(change);
  join_close_pairs(alerts);
  settle();
}

void Regrouping::apply(Change const& change) {
  if (changed_.contains(change.star)) return;
  bool const has_other = change.other >= 0 && !changed_.contains(change.other);
  Subsystem const* const group = groups_->at(change.star);
  if (group == nullptr) {
    // However crowded they are, since the group's first act is to merge them.
    if (has_other) try_to_join({change.star, change.other}, Motive::contact);
    return;
  }
  if (has_other && try_to_join({change.star, change.other}, Motive::intrusion)) return;
  if (change.can_wait) return;
  split(*group);
}

void Regrouping::split(Subsystem const& group) {
  int const star = group.centre.star;
  few_body::Hierarchy const shape = few_body::hierarchy_of(group.members);
  Probe const probe{blocks_->body(star), shape.width / (GroupLimits::strong * group.coupled), 0};
  rearrange(std::span(&star, 1), group.members.count > 1 ? shape.first_part : all_members,
            blocks_->survey({probe}).front());
}

/// The closest first. Each body gets one try.
void Regrouping::join_close_pairs(std::span<Report const> alerts) {
  std::vector<int> wanted;
  for (Report const& alert : alerts) {
    if (!alert.is_close || changed_.contains(alert.star) || changed_.contains(alert.nearest))
      continue;
    wanted.insert(wanted.end(), {alert.star, alert.nearest});
  }
  blocks_->borrow(wanted);
  std::vector<std::tuple<double, int, int, bool>> pairs;
  for (std::size_t k = 0; k < wanted.size(); k += 2) {
    few_body::Conic const orbit = orbit_of(blocks_->body(wanted[k]), blocks_->body(wanted[k + 1]));
    if (!are_close(orbit, blocks_->time().direction())) continue;
    pairs.emplace_back(orbit.distance(), wanted[k], wanted[k + 1], groups_->is_hard(orbit));
  }
  std::ranges::sort(pairs);
  std::set<int> tried;
  for (auto const& [distance, first, second, is_hard] : pairs) {
    auto const is_taken = [&](int star) { return tried.contains(star) || changed_.contains(star); };
    if (is_taken(first) || is_taken(second)) continue;
    tried.insert({first, second});
    try_to_join({first, second}, is_hard ? Motive::hard_pair : Motive::encounter);
  }
}

Regrouping::Candidate Regrouping::candidate_of(std::span<int const> bodies) {
  Body const first = blocks_->body(bodies.front());
  Candidate whole{{first.star, 0, {}, {}}};
  Body& centre = whole.centre;
  double parts_width = 0;
  for (int const star : bodies) {
    Body const body = blocks_->body(star);
    centre.mass += body.mass;
    centre.position = centre.position + (body.position - first.position) * body.mass;
    centre.velocity = centre.velocity + body.velocity * body.mass;
    whole.members += groups_->members_of(star);
    whole.extent = std::max(whole.extent, groups_->extent_of(star));
    if (groups_->at(star) != nullptr) parts_width += groups_->at(star)->width;
    for (int const other : bodies) {
      whole.width = std::max(whole.width, length(blocks_->body(other).position - body.position));
    }
  }
  centre.position = first.position + centre.position * (1 / centre.mass);
  centre.velocity = centre.velocity * (1 / centre.mass);
  whole.width += parts_width;
  whole.extent += whole.width;
  if (bodies.size() == 2) {
    whole.most_width = orbit_of(first, blocks_->body(bodies.back())).apocentre() + parts_width;
  }
  double inertia = 0;
  for (int const star : bodies) {
    Body const body = blocks_->body(star);
    inertia += body.mass * norm2(body.position - centre.position);
  }
  whole.coupled = groups_->coupled_for(inertia, whole.width);
  return whole;
}

std::vector<Body> Regrouping::neighbours_of(Candidate const& candidate, std::span<int const> bodies,
                                            double radius) {
  Probe const probe{candidate.centre, std::max(radius, contact_radius(candidate.extent)), 0};
  std::vector<Body> found = std::move(blocks_->survey({probe}).front());
  std::erase_if(found, [&](Body const& body) { return std::ranges::count(bodies, body.star) > 0; });
  return found;
}

bool Regrouping::try_to_join(std::vector<int> bodies, Motive motive) {
  constexpr std::size_t most_to_grow_from = 3;
  Candidate const whole = candidate_of(bodies);
  if (whole.members > few_body::most_members) return false;
  double const strong_within = whole.width / (GroupLimits::strong * whole.coupled);
  std::vector<Body> neighbours = neighbours_of(whole, bodies, strong_within / steady_share);
  Room const room = room_for(whole.centre, whole.coupled, HUGE_VAL, neighbours);
  auto const distance_to = [&](Body const& body) {
    return length(body.position - whole.centre.position);
  };

  auto const fits = [&] {
    if (motive == Motive::contact) return true;
    auto const may_touch = [&](Body const& body) {
      return forming_share * distance_to(body) < whole.extent + groups_->extent_of(body.star);
    };
    if (whole.width >= steady_share * room.width ||
        (groups_->has_radii() && std::ranges::any_of(neighbours, may_touch))) {
      return false;
    }
    if (motive == Motive::hard_pair && whole.width < forming_share * room.width) return true;
    if (motive == Motive::intrusion || bodies.size() > 2) return true;
    // As far as a binary's orbit, or else a passing encounter, needs its surroundings known.
    double const reach = std::min(whole.most_width / whole.width / steady_share,
                                  1 / (GroupLimits::passing * forming_share));
    Room const wider = room_for(whole.centre, whole.coupled, HUGE_VAL,
                                neighbours_of(whole, bodies, reach * strong_within));
    bool const is_steady = whole.most_width <= reach * whole.width;
    return (is_steady && whole.most_width < steady_share * wider.width) ||
           (!is_steady && whole.width < forming_share * wider.passing_width);
  };
  if (fits()) {
    std::erase_if(neighbours, [&](Body const& body) {
      double const ratio = strong_within / distance_to(body);
      return few_body::tidal_weight(body.mass, whole.centre.mass) * ratio * ratio * ratio < 1;
    });
    rearrange(bodies, all_members, neighbours);
    return true;
  }
  if (motive == Motive::encounter || bodies.size() > most_to_grow_from || !room.intruder ||
      changed_.contains(room.intruder->star) ||
      !are_close(orbit_of(whole.centre, *room.intruder), blocks_->time().direction())) {
    return false;
  }
  bodies.push_back(room.intruder->star);
  return try_to_join(std::move(bodies), motive);
}

void Regrouping::rearrange(std::span<int const> bodies, unsigned first_part,
                           std::span<Body const> neighbours) {
  std::vector<int> stars;
  stars.reserve(neighbours.size());
  for (Body const& body : neighbours) stars.push_back(body.star);
  std::vector<int> const made = groups_->rearrange(bodies, first_part, stars);
  changed_.insert(bodies.begin(), bodies.end());
  changed_.insert(made.begin(), made.end());
  made_.insert(made.begin(), made.end());
  disturbed_.insert(stars.begin(), stars.end());
}

/// The parts of a group may have no more room than it had. They split before any time passes.
void Regrouping::settle() {
  while (!made_.empty()) {
    for (Change const& change : restart()) {
      Subsystem const* const group = groups_->at(change.star);
      if (group == nullptr || change.can_wait || changed_.contains(change.star)) continue;
      if (group->members.next_contact(blocks_->time().direction()).time > 0) split(*group);
    }
  }
}

/// Gives the new bodies and their neighbours the forces that they have from now on.
std::vector<Regrouping::Change> Regrouping::restart() {
  std::vector<int> const made(made_.begin(), made_.end());
  std::vector<int> stars = made;
  for (int const star : disturbed_) {
    if (!changed_.contains(star)) stars.push_back(star);
  }
  changed_.clear();
  made_.clear();
  disturbed_.clear();
  blocks_->refresh(stars);
  // The snap needs the accelerations.
  if (blocks_->is_sixth_order()) blocks_->refresh(stars);

  std::vector<int> wanted;
  for (int const star : made) {
    if (blocks_->nearest_of(star) >= 0) wanted.push_back(blocks_->nearest_of(star));
  }
  blocks_->borrow(wanted);
  wanted.clear();
  for (int const star : made) {
    Star const body = blocks_->star(star);
    int const nearest = blocks_->nearest_of(star);
    double const rate =
        std::max(groups_->field_rate(body.motion.position, body.motion.velocity),
                 nearest < 0 ? 0 : encounter_rate(body, blocks_->body(nearest), groups_->g(), 0));
    blocks_->limit_step(star, std::min(blocks_->first_step(time_scale(body, rate)),
                                       groups_->longest_step(body.motion)));
    if (groups_->at(star) != nullptr || groups_->has_radii()) wanted.push_back(star);
  }
  return look_after(wanted);
}

}  // namespace infall::hermite
