#pragma once

#include <infall/particles.hpp>
#include <infall/solver.hpp>
#include <memory>

#include "analysis/census.hpp"

namespace infall {
class Simulation;
}

namespace infall::analysis {

struct MatterView;

/// This rank's particles on the device, to be analysed with those of the others. Collective.
class Matter {
 public:
  /// A copy, with the softenings that these options put in force. Throws InputError for bad values.
  explicit Matter(Particles const& share, Communicator const& ranks = {},
                  SolverOptions const& gravity = {});
  /// The simulation's own, where it can lend them, in any order. It must not change meanwhile.
  Matter(Simulation const& simulation, Communicator const& ranks);
  Matter(Matter const&) = delete;
  Matter& operator=(Matter const&) = delete;
  ~Matter();

  [[nodiscard]] Communicator const& ranks() const { return ranks_; }
  [[nodiscard]] Census const& census() const { return census_; }
  [[nodiscard]] MatterView const& view() const;

 private:
  struct Memory;

  Communicator ranks_;
  std::unique_ptr<Memory> memory_;
  Census census_;
};

}  // namespace infall::analysis
