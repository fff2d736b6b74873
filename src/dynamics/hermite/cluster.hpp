#pragma once

#include <infall/simulation.hpp>
#include <string>

#include "core/ranks/communicator.hpp"
#include "dynamics/hermite/groups/groups.hpp"
#include "dynamics/saved_simulation.hpp"

namespace infall::hermite {

/// The stars of all ranks, in input order, in host memory. Every rank has the same.
class Cluster {
 public:
  static constexpr std::uint64_t star_limit = 1 << 23;

  // Both are collective.
  Cluster(Communicator const& ranks, SimulationOptions const& options, Particles const& share);
  Cluster(Communicator const& ranks, SavedSimulation const& saved);

  [[nodiscard]] std::vector<Star>& stars() { return stars_; }
  [[nodiscard]] std::vector<Star> const& stars() const { return stars_; }
  [[nodiscard]] double softening() const { return softening_; }
  [[nodiscard]] std::uint64_t input_rows() const { return input_rows_; }
  [[nodiscard]] std::string name_of(std::size_t star) const;

  /// The stars that belong to this rank's share of the input.
  [[nodiscard]] Share own_stars() const;
  [[nodiscard]] Particles particles() const;
  [[nodiscard]] SavedSimulation save(History const& history) const;

  /// Refuses radii with which most stars overlap their nearest neighbours, which they must know.
  void require_room_for_radii() const;

  /// A copy, for a step to work on.
  void copy_to(StarSet& set) const;
  /// Takes what the step has made of it, and drops the stars that others have swallowed. Returns
  /// the mergers, with their times from the start of the step.
  std::vector<Merger> take(StarSet& set, std::span<Collision const> collisions);
  struct Removal {
    Particles escapers;
    /// A group lost a member, so there are none now, and all stars must start anew.
    bool has_broken_groups = false;
  };
  /// A group that is tiny beside the radius goes or stays with its centre.
  Removal remove_outside(Vector const& centre, double radius);

 private:
  struct Identity {
    std::uint64_t row;
    std::uint64_t id;
    std::uint8_t type;
  };

  /// This rank's part of the named columns.
  [[nodiscard]] decltype(Particles::columns) own_columns() const;
  [[nodiscard]] bool has_radii() const {
    return softening_ == 0 && columns_.contains(radius_column);
  }
  void remove(std::vector<bool> const& leaves);

  std::vector<Star> stars_;
  std::vector<SavedGroup> groups_;
  decltype(Particles::columns) columns_;
  std::vector<Identity> identities_;
  double softening_ = 0;
  std::uint64_t input_rows_ = 0;
  Share own_rows_;
  /// Whether `particles` fills these columns, which it leaves empty where the input did.
  bool shows_ids_ = true;
  bool shows_types_ = true;
};

}  // namespace infall::hermite
