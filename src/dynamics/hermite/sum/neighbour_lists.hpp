#pragma once

#include "core/ranks/communicator.hpp"
#include "dynamics/hermite/sum/job.hpp"
#include "dynamics/hermite/sum/site.hpp"

namespace infall::hermite {

/// For each target of a job, the ids of the sources within its radius, ascending.
class NeighbourLists {
 public:
  /// Collective. Counts them first, so that no list is cut short.
  void find(Site const& site, Communicator const& ranks, Job const& job, double const* radii2);

  [[nodiscard]] std::span<int const> of(int target) const {
    return std::span(ids_).subspan(starts_[target], starts_[target + 1] - starts_[target]);
  }

 private:
  SiteBuffer<int> places_{"infall::hermite::neighbour_places", true};
  SiteBuffer<int> found_{"infall::hermite::neighbours", true};
  std::vector<std::size_t> starts_;
  std::vector<int> ids_;
};

}  // namespace infall::hermite
