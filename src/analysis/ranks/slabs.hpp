#pragma once

#include "analysis/matter_view.hpp"
#include "analysis/ranks/route.hpp"
#include "tree/neighbour_tree.hpp"

namespace infall::analysis {

/// What each particle must be able to find.
struct Reach {
  int neighbours = 0;  ///< So many of its nearest, itself included.
  double radius = 0;   ///< And all within this.
};

/// Space cut into a slab for each rank, with equal numbers of particles. A rank has copies of its
/// slab's particles, as its first rows, and then ghosts: those of other slabs that they reach. One
/// rank has the matter's own rows. All but the accessors are collective.
class Slabs {
 public:
  Slabs(Exec const& exec, Matter const& matter, std::optional<Vector3> const& box,
        Reach const& reach);

  [[nodiscard]] int own_count() const { return to_owners_.arrivals(); }
  /// With the ghosts. Either has a count of 0 if there are no particles.
  [[nodiscard]] NeighbourCells cells() const { return tree_ ? tree_->cells() : own_cells(); }
  [[nodiscard]] NeighbourCells own_cells() const {
    return own_tree_ ? own_tree_->cells() : NeighbourCells{};
  }

  /// Gives each own row `element(i)`, where i is its index in the matter of the rank that has it.
  template <class T, class Element>
  void collect(Element const& element, T* own) const {
    to_owners_.send(element, own);
  }
  /// Gives the ghosts' rows the values that their owners have.
  template <class T>
  void update_ghosts(T* by_row) const {
    if (ranks_.size() > 1) to_ghosts_.send(ElementOf<T const*>{by_row}, by_row + own_count());
  }
  /// Replaces a value for each own row by one for each particle of the rank's matter.
  template <class T>
  void send_home(Buffer<T>& values) const {
    if (ranks_.size() == 1) return;
    Buffer<T> home("infall::analysis::sent_home");
    to_owners_.reply(values.data(), home.reserve(home_count_));
    values.swap(home);
  }

 private:
  Communicator ranks_;
  int home_count_;
  Route to_owners_;
  Route to_ghosts_;
  std::optional<NeighbourTree> own_tree_;
  std::optional<NeighbourTree> tree_;  ///< Only if there are ghosts.
};

}  // namespace infall::analysis
