#pragma once

// The regularised groups of a Hermite run, during one big step. The block steps see a group as one
// body, its centre of mass, in the slot of a member. Between big steps there are only real stars
// and lists of members, from which every step sets out, so a resumed run has the same bits.

#include <memory>

#include "dynamics/fields/host_fields.hpp"
#include "dynamics/hermite/blocks.hpp"
#include "dynamics/saved_simulation.hpp"
#include "few_body/hierarchy.hpp"

namespace infall::hermite {

/// The real stars, at one time.
struct StarSet {
  std::vector<Star> stars;
  std::vector<double> radii;  ///< Empty if they have none.
  std::vector<SavedGroup> groups;
};

/// A group, with what ties it to the other bodies.
struct Subsystem {
  /// Where a perturber was about the centre, at the group's time.
  struct Link {
    int star;
    Vector x;
    Vector v;
  };

  few_body::Group members;         ///< Labelled by star.
  Body centre;                     ///< At the group's time.
  double time = 0;                 ///< A fraction of the big step.
  std::vector<Link> perturbers{};  ///< In order.
  /// Otherwise it is an unperturbed binary, which is not moved until somebody asks for it.
  bool is_awake = false;
  double width = 0;    ///< The most within its centre's next step.
  double coupled = 0;  ///< As in GroupLimits, for this group.
                       /// The perturbers are right until that time, for up to that width.
  double surveyed_until = 0;
  double surveyed_width = 0;

  [[nodiscard]] bool lists(int star) const {
    return std::ranges::binary_search(perturbers, star, {}, &Link::star);
  }
  [[nodiscard]] Link link_to(Body const& body) const {
    return {body.star, body.position - centre.position, body.velocity - centre.velocity};
  }
};

/// A merger, whose `id` and `lost_id` are yet to be looked up, and whose time is from the start of
/// the big step.
struct Collision {
  int star;
  int lost_star;
  Merger merger;
};

/// Thrown when no step is short enough for a group.
struct GroupFailure {
  int first;
  int second;
};

class Groups {
 public:
  /// Loads `blocks` for a big step. It, the set and the fields must outlive this.
  Groups(Blocks& blocks, StarSet& set, double g, HostFields const& fields, double time,
         double span);

  [[nodiscard]] double g() const { return g_; }
  [[nodiscard]] GroupLimits const& limits() const { return limits_; }
  [[nodiscard]] bool has_fields() const { return fields_->exists(); }
  /// The external fields' squared frequency, now.
  [[nodiscard]] double field_rate(Vector const& x, Vector const& v) const {
    return fields_->at(x, v, blocks_->time_at(blocks_->time().now)).rate;
  }
  /// That the external fields allow a body now.
  [[nodiscard]] double longest_step(Motion const& body) const {
    return fields_->longest_step(body, blocks_->time_at(blocks_->time().now));
  }
  [[nodiscard]] bool has_radii() const { return largest_radius_ > 0; }
  [[nodiscard]] double mean_mass() const { return mean_mass_; }
  [[nodiscard]] double largest_radius() const { return largest_radius_; }
  /// Whether a pair orbits so much faster than the stars move that block steps would lose much of
  /// the cluster's energy on it.
  [[nodiscard]] bool is_hard(few_body::Conic const& orbit) const {
    return -2 * orbit.energy() > 8 * mean_speed2_;
  }

  /// The group whose centre is in this star's slot, or null.
  [[nodiscard]] Subsystem* at(int star) const { return groups_[star].get(); }
  [[nodiscard]] int members_of(int star) const { return at(star) ? at(star)->members.count : 1; }
  /// GroupLimits::coupled, for a group with this moment of inertia about its centre.
  [[nodiscard]] double coupled_for(double inertia, double width) const;
  [[nodiscard]] double coupled_for(Subsystem const& group, few_body::Hierarchy const& shape) const;
  /// How far from a body its stars' surfaces may be.
  [[nodiscard]] double extent_of(int star) const;
  [[nodiscard]] Watch watch_for(Body const& body) const;
  void set_awake(Subsystem& group, bool is_awake);

  /// Before a block: advances the awake groups whose steps it ends, and returns their centres.
  std::vector<int> advance_due();
  /// Brings a group's members to the present, and pushes the bodies that they act on.
  void advance(Subsystem& group);
  /// Ends these bodies' steps now.
  void catch_up(std::span<int const> stars);

  /// Pools the members of some bodies, and makes one body of those with a bit in `first_part` and
  /// another of any others. The `neighbours` end their steps too. Returns the new bodies.
  std::vector<int> rearrange(std::span<int const> bodies, unsigned first_part,
                             std::span<int const> neighbours);

  /// At the end of the big step: renews all forces, and puts the real stars back in the set.
  void finish();
  /// After `finish`: what the block steps saw.
  [[nodiscard]] std::vector<Star> const& bodies() const { return bodies_; }
  [[nodiscard]] bool is_dormant(int star) const { return is_dormant_[star] != 0; }
  [[nodiscard]] std::vector<Collision> const& collisions() const { return collisions_; }

 private:
  using Surroundings = few_body::Surroundings<GroupField>;

  void add_member(few_body::Group& group, int star, Vector const& x, Vector const& v) const;
  /// Centres the members, which are about `origin`, and makes them a group if there are several.
  Body make_body(few_body::Group members, Body const& origin);
  void load_groups();
  /// Returns the highest speed about the centre of mass.
  double measure_bodies();
  void merge(Subsystem& group, Surroundings const& outside, few_body::Arrival const& contact);
  void add_back_reaction(Subsystem const& group);
  void resolve(Subsystem const& group);

  Blocks* blocks_;
  StarSet* set_;
  double g_;
  HostFields const* fields_;
  GroupLimits limits_;
  std::vector<Star> bodies_;
  std::vector<std::uint8_t> is_dormant_;
  std::vector<std::unique_ptr<Subsystem>> groups_;
  std::vector<int> awake_;
  double heaviest_ = 0;
  double mean_mass_ = 0;
  double mean_speed2_ = 0;
  double kinetic_energy_ = 0;  ///< Of the bodies, about their centre of mass.
  double largest_radius_ = 0;
  std::vector<Collision> collisions_;
  std::vector<few_body::Perturber> perturbers_;
  std::vector<int> wanted_;
};

}  // namespace infall::hermite
