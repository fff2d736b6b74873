#pragma once

#include "core/ranks/communicator.hpp"
#include "dynamics/hermite/sum/job.hpp"
#include "dynamics/hermite/sum/site.hpp"

namespace infall::hermite {

/// This rank's whole tiles out of `count` sources.
Span own_slots(int count, Communicator const& ranks);

/// Does jobs on one site. On the host their records must be in double.
class Summation {
 public:
  explicit Summation(Site const& site) : site_(site) {}

  /// Only enqueues, on the device.
  void start(Job const& job);

 private:
  Site site_;
  Buffer<Quad<double>> partials_{"infall::hermite::partials"};
};

/// Collective. Adds up, in rank order, the totals that the ranks have for the same targets.
void add_over_ranks(Communicator const& ranks, std::span<Total> totals);

}  // namespace infall::hermite
