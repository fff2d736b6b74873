#include "dynamics/hermite/cluster.hpp"

#include <algorithm>

#include "core/arrays/triples.hpp"
#include "core/arrays/validate.hpp"
#include "core/ranks/place.hpp"
#include "dynamics/merger_order.hpp"
#include "gravity/options.hpp"

namespace infall::hermite {
namespace {

struct Lengths {
  double least = HUGE_VAL;
  double most = 0;

  void include(Lengths const& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

double common_softening(Communicator const& ranks, SolverOptions const& options,
                        Particles const& share) {
  Lengths own;
  for (std::size_t row = 0; row < share.size(); ++row) {
    double const length = softening_in_force(share, options, row);
    own.include({length, length});
  }
  auto const [least, most] = ranks.combine(own);
  if (least < most) {
    throw InputError("a Hermite integrator needs the same softening for all; give --softening");
  }
  if (most > 0 && options.kernel != Kernel::plummer) {
    throw InputError("a Hermite integrator has Plummer softening only; give --kernel plummer");
  }
  return most;
}

bool are_sound(std::span<SavedGroup const> groups, std::span<Star const> stars) {
  std::vector<bool> is_member(stars.size());
  auto const exists = [&](int star) { return star >= 0 && star < std::ssize(stars); };
  return std::ranges::all_of(groups, [&](SavedGroup const& group) {
    double mass = 0;
    for (int const star : group.members) {
      if (!exists(star) || is_member[star]) return false;
      is_member[star] = true;
      mass += stars[star].motion.mass;
    }
    return mass > 0 && group.members.size() >= 2 &&
           group.members.size() <= few_body::most_members &&
           std::ranges::all_of(group.perturbers, exists);
  });
}

}  // namespace

Cluster::Cluster(Communicator const& ranks, SimulationOptions const& options,
                 Particles const& share)
    : shows_ids_(!share.ids.empty() || options.escape_radius || ranks.size() > 1),
      shows_types_(ranks.any(!share.types.empty())) {
  Place const place = place_of(share.size(), ranks);
  own_rows_ = {place.first, share.size()};
  input_rows_ = place.total;
  if (input_rows_ > star_limit) {
    throw InputError("a Hermite integrator takes up to 2^23 particles, not " +
                     std::to_string(input_rows_) +
                     "; give --softening, unless they are point masses, or --integrator leapfrog");
  }
  ranks.together([&] { validate(share, own_rows_.first); });
  softening_ = common_softening(ranks, options.gravity, share);

  stars_.resize(share.size());
  identities_.resize(share.size());
  for (std::size_t k = 0; k < share.size(); ++k) {
    Motion& motion = stars_[k].motion;
    motion.mass = share.masses[k];
    motion.position = triple(share.positions[k]);
    if (!share.velocities.empty()) motion.velocity = triple(share.velocities[k]);
    std::uint64_t const row = own_rows_.first + k;
    identities_[k] = {row, share.ids.empty() ? row : share.ids[k],
                      static_cast<std::uint8_t>(share.type(k))};
  }
  stars_ = ranks.concatenate(stars_);
  identities_ = ranks.concatenate(identities_);
  for (auto const& [name, values] : share.columns) columns_[name] = ranks.concatenate(values);
  if (!has_radii()) return;
  shows_ids_ = true;
  std::vector<double> const& radii = columns_.at(radius_column);
  auto const bad = std::ranges::find_if(radii, [](double r) { return !(r >= 0 && r < HUGE_VAL); });
  if (bad != radii.end()) {
    throw InputError("the radius of the particle with " + name_of(bad - radii.begin()) +
                     " is negative or not finite");
  }
}

Cluster::Cluster(Communicator const& ranks, SavedSimulation const& saved) : groups_(saved.groups) {
  SavedDomain const& domain = saved.domain;
  if (ranks.any(saved.derivatives.size() != saved.types.size()) || domain.calibration.size() != 1) {
    throw InputError("the saved state is not that of a Hermite integrator");
  }
  input_rows_ = domain.calibration.front();
  own_rows_ = share_of(input_rows_, ranks.rank(), ranks.size());
  Lengths own;
  stars_.resize(saved.types.size());
  identities_.resize(saved.types.size());
  for (std::size_t k = 0; k < stars_.size(); ++k) {
    auto const& [x, y, z, mass] = domain.position_mass[k];
    auto const& [ax, ay, az, potential] = domain.field[k];
    auto const& [acceleration, jerk, snap, crackle, step] = saved.derivatives[k];
    stars_[k] = {{mass,
                  0,
                  {x, y, z},
                  triple(saved.velocities[k]),
                  triple(acceleration),
                  triple(jerk),
                  triple(snap),
                  triple(crackle)},
                 {ax, ay, az, potential},
                 step,
                 HUGE_VAL,
                 -1};
    identities_[k] = {domain.rows[k], domain.ids[k], saved.types[k]};
    own.include({domain.softenings[k], domain.softenings[k]});
  }
  softening_ = ranks.combine(own).most;
  stars_ = ranks.concatenate(stars_);
  identities_ = ranks.concatenate(identities_);
  for (auto const& [name, values] : saved.columns) columns_[name] = ranks.concatenate(values);
  if (!are_sound(groups_, stars_)) throw InputError("the saved groups are not of the saved stars");
}

std::string Cluster::name_of(std::size_t star) const {
  Identity const& identity = identities_[star];
  return "id " + std::to_string(identity.id) + " (row " + std::to_string(identity.row + 1) + ")";
}

Share Cluster::own_stars() const {
  auto const before = [this](std::uint64_t row) -> std::uint64_t {
    return std::partition_point(identities_.begin(), identities_.end(),
                                [row](Identity const& identity) { return identity.row < row; }) -
           identities_.begin();
  };
  std::uint64_t const first = before(own_rows_.first);
  return {first, before(own_rows_.first + own_rows_.count) - first};
}

decltype(Particles::columns) Cluster::own_columns() const {
  Share const own = own_stars();
  decltype(Particles::columns) columns;
  for (auto const& [name, values] : columns_) {
    auto const part = std::span(values).subspan(own.first, own.count);
    columns[name].assign(part.begin(), part.end());
  }
  return columns;
}

Particles Cluster::particles() const {
  auto const [first, count] = own_stars();
  Particles share;
  for (std::size_t i = first; i < first + count; ++i) {
    Motion const& motion = stars_[i].motion;
    share.positions.push_back(vector3(motion.position));
    share.masses.push_back(motion.mass);
    share.velocities.push_back(vector3(motion.velocity));
    if (shows_ids_) share.ids.push_back(identities_[i].id);
    if (shows_types_) share.types.push_back(identities_[i].type);
  }
  if (softening_ > 0) share.softenings.assign(count, softening_);
  share.columns = own_columns();
  return share;
}

SavedSimulation Cluster::save(History const& history) const {
  auto const [first, count] = own_stars();
  SavedSimulation saved{history, {}, {}, {}, {}, own_columns(), groups_};
  SavedDomain& domain = saved.domain;
  domain.calibration = {input_rows_};
  domain.softenings.assign(count, softening_);
  for (std::size_t i = first; i < first + count; ++i) {
    auto const& [mass, time, x, v, acceleration, jerk, snap, crackle] = stars_[i].motion;
    auto const& [ax, ay, az, potential] = stars_[i].own;
    domain.position_mass.push_back({x.x, x.y, x.z, mass});
    domain.field.push_back({ax, ay, az, potential});
    domain.rows.push_back(identities_[i].row);
    domain.ids.push_back(identities_[i].id);
    saved.velocities.push_back(vector3(v));
    saved.types.push_back(identities_[i].type);
    saved.derivatives.push_back(
        {vector3(acceleration), vector3(jerk), vector3(snap), vector3(crackle), stars_[i].wish});
  }
  return saved;
}

void Cluster::require_room_for_radii() const {
  // Fewer may be meant to merge at once.
  constexpr std::size_t most_overlapping = 8;
  if (!has_radii()) return;
  std::vector<double> const& radii = columns_.at(radius_column);
  std::size_t overlapping = 0;
  for (std::size_t i = 0; i < stars_.size(); ++i) {
    Star const& star = stars_[i];
    if (star.nearest >= 0 && std::sqrt(star.nearest2) < radii[i] + radii[star.nearest])
      ++overlapping;
  }
  if (overlapping <= most_overlapping || 2 * overlapping <= stars_.size()) return;
  throw InputError(std::to_string(overlapping) + " of " + std::to_string(stars_.size()) +
                   " stars overlap, by their radii; give those in the units of the positions, or "
                   "leave them out, as with _ in --columns");
}

void Cluster::copy_to(StarSet& set) const {
  set.stars = stars_;
  set.groups = groups_;
  if (has_radii()) set.radii = columns_.at(radius_column);
}

std::vector<Merger> Cluster::take(StarSet& set, std::span<Collision const> collisions) {
  stars_.swap(set.stars);
  groups_.swap(set.groups);
  std::vector<Merger> mergers;
  if (collisions.empty()) return mergers;
  columns_.at(radius_column).swap(set.radii);
  std::vector<bool> leaves(stars_.size());
  for (Collision const& collision : collisions) {
    Merger& merger = mergers.emplace_back(collision.merger);
    merger.id = identities_[collision.star].id;
    merger.lost_id = identities_[collision.lost_star].id;
    leaves[collision.lost_star] = true;
  }
  remove(leaves);
  sort_by_time(mergers);
  return mergers;
}

Cluster::Removal Cluster::remove_outside(Vector const& centre, double radius) {
  std::vector<bool> leaves(stars_.size());
  for (std::size_t i = 0; i < stars_.size(); ++i) {
    leaves[i] = norm2(stars_[i].motion.position - centre) > radius * radius;
  }
  bool has_broken_groups = false;
  for (SavedGroup const& group : groups_) {
    int const first = group.members.front();
    double mass = 0;
    double width = 0;
    Vector moment{};
    for (int const i : group.members) {
      Motion const& motion = stars_[i].motion;
      mass += motion.mass;
      width = std::max(width, length(motion.position - stars_[first].motion.position));
      moment = moment + (motion.position - centre) * motion.mass;
    }
    for (int const i : group.members) {
      if (width < 0.01 * radius) leaves[i] = length(moment) > mass * radius;
      has_broken_groups = has_broken_groups || leaves[i] != leaves[first];
    }
  }
  if (has_broken_groups) groups_.clear();
  Particles removed;
  for (std::size_t i = 0; i < stars_.size(); ++i) {
    if (!leaves[i]) continue;
    Motion const& motion = stars_[i].motion;
    removed.positions.push_back(vector3(motion.position));
    removed.masses.push_back(motion.mass);
    removed.velocities.push_back(vector3(motion.velocity));
    removed.ids.push_back(identities_[i].id);
  }
  if (removed.size() > 0) remove(leaves);
  return {std::move(removed), has_broken_groups};
}

/// No group may be left with only some of its members.
void Cluster::remove(std::vector<bool> const& leaves) {
  std::vector<int> places(stars_.size());
  int kept = 0;
  for (std::size_t i = 0; i < stars_.size(); ++i) {
    if (leaves[i]) continue;
    stars_[kept] = stars_[i];
    for (auto& column : columns_) column.second[kept] = column.second[i];
    identities_[kept] = identities_[i];
    places[i] = kept++;
  }
  stars_.resize(kept);
  identities_.resize(kept);
  for (auto& column : columns_) column.second.resize(kept);
  for (SavedGroup& group : groups_) {
    for (std::vector<int>* list : {&group.members, &group.perturbers}) {
      std::erase_if(*list, [&](int star) { return leaves[star]; });
      for (int& star : *list) star = places[star];
    }
  }
  std::erase_if(groups_, [](SavedGroup const& group) { return group.members.empty(); });
}

}  // namespace infall::hermite
