#include "dynamics/hermite/cluster.hpp"

#include <algorithm>

#include "core/arrays/triples.hpp"
#include "core/arrays/validate.hpp"
#include "core/ranks/place.hpp"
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
}

Cluster::Cluster(Communicator const& ranks, SavedSimulation const& saved) {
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
  SavedSimulation saved{history, {}, {}, {}, {}, own_columns()};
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

Particles Cluster::remove_outside(Vector const& centre, double radius) {
  Particles removed;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < stars_.size(); ++i) {
    Motion const& motion = stars_[i].motion;
    if (norm2(motion.position - centre) > radius * radius) {
      removed.positions.push_back(vector3(motion.position));
      removed.masses.push_back(motion.mass);
      removed.velocities.push_back(vector3(motion.velocity));
      removed.ids.push_back(identities_[i].id);
    } else {
      stars_[kept] = stars_[i];
      for (auto& column : columns_) column.second[kept] = column.second[i];
      identities_[kept++] = identities_[i];
    }
  }
  stars_.resize(kept);
  identities_.resize(kept);
  for (auto& column : columns_) column.second.resize(kept);
  return removed;
}

}  // namespace infall::hermite
