#pragma once

#include <infall/simulation.hpp>
#include <list>

#include "distributed/domain.hpp"
#include "dynamics/fields/given_field.hpp"
#include "dynamics/leapfrog/particle_arrays.hpp"
#include "dynamics/saved_simulation.hpp"

namespace infall {

/// A Domain with what motion adds to it: velocities, rungs and external fields. It also carries the
/// types and the named columns along. All but the accessors are collective.
class System {
 public:
  /// At an expansion factor of `a`.
  System(Communicator const& ranks, SimulationOptions const& options, Particles const& share,
         double a);
  System(Communicator const& ranks, SimulationOptions const& options, SavedSimulation const& saved);

  [[nodiscard]] Exec const& exec() const { return exec_; }
  [[nodiscard]] Communicator const& ranks() const { return ranks_; }
  [[nodiscard]] Domain& domain() { return domain_; }
  [[nodiscard]] std::uint64_t total_count() const { return domain_.total_count(); }
  [[nodiscard]] ParticleArrays arrays() const;

  /// After an evaluation, for the same particles. Does nothing if the options have no such
  /// function.
  void call_field_function(double time, ParticleFlags const& is_active);

  /// Cuts the softenings to their longest physical lengths at an expansion factor of `a`, and says
  /// whether that changed any.
  bool limit_softening(double a);

  /// This rank's share, at an expansion factor of `a`, with the softenings as they were given.
  [[nodiscard]] Particles particles(double a);
  [[nodiscard]] std::vector<Force> forces();
  [[nodiscard]] SavedSimulation save(History const& history) const;

 private:
  struct NamedColumn {
    std::string name;
    Column<double> column{"infall::dynamics::columns"};
  };

  void set_up(SimulationOptions const& options, decltype(Particles::columns) const& named);
  void set_up_softening_limits(SimulationOptions const& options);

  Exec exec_;
  Communicator ranks_;
  Column<Triple<double>> velocities_{"infall::dynamics::velocities"};
  Column<std::uint8_t> rungs_{"infall::dynamics::rungs"};
  Column<std::uint8_t> types_{"infall::dynamics::types"};
  /// The longest physical softenings. Attached only if the options limit any.
  Column<double> longest_softenings_{"infall::dynamics::longest_softenings"};
  std::list<NamedColumn> named_;
  Buffer<ExternalSource> sources_{"infall::dynamics::sources"};
  SimulationOptions const* options_;
  GivenField given_;
  Domain domain_;
  ParticleArrays constants_;  ///< The members that no step changes.
  /// Whether `particles` fills these columns, which it leaves empty where the input did.
  bool shows_ids_ = true;
  bool shows_types_ = true;
};

}  // namespace infall
