#pragma once

#include "core/ranks/communicator.hpp"
#include "dynamics/hermite/block_kernels.hpp"
#include "dynamics/hermite/sum/site.hpp"

namespace infall {
class MovingFields;
}

namespace infall::hermite {

/// For the Hermite schemes: each star's pull from the moving fields and from the caller's field
/// function, at the end of its last step.
class AddedPulls {
 public:
  struct Block {
    Corrector corrector;
    Star* stars;
    int const* active;  ///< Null if all are.
    int count;
    BlockTime time;
    double simulation_time;
  };

  AddedPulls(Site const& site, Communicator ranks, MovingFields& fields)
      : site_(site), ranks_(std::move(ranks)), fields_(&fields) {}

  void reserve(std::size_t stars);
  /// Collective. Evaluates the fields where the active stars are predicted to be, and counts the
  /// work of their steps. Returns the pulls by slot, or null if there are no such fields.
  AddedPull const* renew(Block const& block);

 private:
  [[nodiscard]] bool exists() const;
  AddedPull const* ask_caller(Block const& block);

  Site site_;
  Communicator ranks_;
  MovingFields* fields_;
  SiteBuffer<AddedPull> pulls_{"infall::hermite::added_pulls", site_.is_host};
  SiteBuffer<Star> asking_{"infall::hermite::asking", true};
  SiteBuffer<AddedPull> answers_{"infall::hermite::answers", true};
};

}  // namespace infall::hermite
