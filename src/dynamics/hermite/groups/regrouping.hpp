#pragma once

#include <optional>
#include <set>

#include "dynamics/hermite/groups/groups.hpp"

namespace infall::hermite {

/// Forms, grows and splits groups, keeps their lists of perturbers, and brings stars that touch
/// into one.
class Regrouping {
 public:
  /// Both must outlive this.
  Regrouping(Blocks& blocks, Groups& groups) : blocks_(&blocks), groups_(&groups) {}

  /// Finds the groups among stars that have none, and have their forces. Returns whether there are
  /// any.
  bool begin(std::vector<Star> const& stars);
  /// After a block, with the groups that were due in it.
  void review(std::vector<int> due, std::span<Report const> alerts);

 private:
  /// What a body's surroundings leave it.
  struct Room {
    double clearance = HUGE_VAL;      ///< The least distance, with heavy bodies counted as nearer.
    double width = HUGE_VAL;          ///< The most that a group may have.
    double passing_width = HUGE_VAL;  ///< The same, for a passing encounter.
    std::optional<Body> intruder{};
  };
  struct Contact {
    double time = HUGE_VAL;  ///< As Conic::time_before.
    int star = -1;
  };
  /// A group that is to split, unless it can take in `other`; or a star that touches `other`.
  struct Change {
    int star;
    int other;
    bool can_wait = false;  ///< The group goes on as it is if it cannot.
  };

  /// Some bodies, as the group that they would make.
  struct Candidate {
    Body centre;
    int members = 0;
    double width = 0;
    double most_width = HUGE_VAL;  ///< Finite for two bodies that are bound.
    double extent = 0;
    double coupled = 0;
  };
  /// Why bodies should join. The first has a choice, and is held to the strictest limits.
  enum class Motive : std::uint8_t { encounter, hard_pair, intrusion, contact };

  [[nodiscard]] few_body::Conic orbit_of(Body const& body, Body const& other) const;
  /// It gives way to other groups that are up to `yields_to` wide.
  [[nodiscard]] Room room_for(Body const& body, double coupled, double yields_to,
                              std::span<Body const> neighbours) const;
  [[nodiscard]] Contact next_contact(Body const& body, double extent,
                                     std::span<Body const> neighbours) const;
  [[nodiscard]] double contact_radius(double extent) const;

  std::vector<Change> look_after(std::span<int const> stars);
  [[nodiscard]] double plan_width(Subsystem const& group, few_body::Hierarchy const& shape);
  void choose_perturbers(Subsystem& group, std::span<Body const> neighbours, double horizon);
  std::optional<Change> look_after(Subsystem& group, std::span<Body const> neighbours);

  void apply(Change const& change);
  void join_close_pairs(std::span<Report const> alerts);
  [[nodiscard]] Candidate candidate_of(std::span<int const> bodies);
  [[nodiscard]] std::vector<Body> neighbours_of(Candidate const& candidate,
                                                std::span<int const> bodies, double radius);
  /// May add those that crowd them, if they are bound to them.
  bool try_to_join(std::vector<int> bodies, Motive motive);
  void rearrange(std::span<int const> bodies, unsigned first_part,
                 std::span<Body const> neighbours);
  void split(Subsystem const& group);
  std::vector<Change> restart();
  void settle();

  Blocks* blocks_;
  Groups* groups_;
  // Of the present block: the bodies that are gone or new, the new ones, and their neighbours.
  std::set<int> changed_;
  std::set<int> made_;
  std::set<int> disturbed_;
};

}  // namespace infall::hermite
