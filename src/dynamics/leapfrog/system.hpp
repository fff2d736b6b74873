#pragma once

#include <infall/simulation.hpp>
#include <list>
#include <string_view>

#include "distributed/domain.hpp"
#include "dynamics/leapfrog/stepped_system.hpp"
#include "dynamics/saved_simulation.hpp"

namespace infall {

/// A Domain with what motion adds to it: velocities, rungs and external fields. It also carries the
/// types and the named columns along. All but the accessors are collective.
class System final : public SteppedSystem {
 public:
  /// At an expansion factor of `a`.
  System(Communicator const& ranks, SimulationOptions const& options, Particles const& share,
         double a);
  System(Communicator const& ranks, SimulationOptions const& options, SavedSimulation const& saved);

  [[nodiscard]] Domain& domain() { return domain_; }
  [[nodiscard]] std::uint64_t total_count() const override { return domain_.total_count(); }
  [[nodiscard]] ParticleArrays arrays() const override;
  [[nodiscard]] Bodies const& bodies() const override { return domain_.bodies(); }
  [[nodiscard]] Label const* labels() const override { return domain_.labels().data(); }
  [[nodiscard]] int const* tree_order() override { return domain_.tree_order(); }

  [[nodiscard]] std::uint8_t const* types() const { return types_.data(); }
  /// The values of a named column, on the device, or null if there is none.
  [[nodiscard]] double* column(std::string_view name) const;
  /// For when particles may vanish, so that rows no longer tell who they are.
  void show_ids() { shows_ids_ = true; }

  /// Has the solver audit itself in the next evaluation of all, and sorts the particles after it.
  void ask_for_review() { is_review_due_ = true; }
  /// Likewise, if enough sub-steps have passed since the last time.
  void ask_for_review_if_due(History& history);
  Evaluation evaluate(ParticleFlags const& is_active) override;
  void dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates) override {
    domain_.dynamical_rates(is_active, rates);
  }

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

  Column<Triple<double>> velocities_{"infall::dynamics::velocities"};
  Column<std::uint8_t> rungs_{"infall::dynamics::rungs"};
  Column<std::uint8_t> types_{"infall::dynamics::types"};
  /// The longest physical softenings. Attached only if the options limit any.
  Column<double> longest_softenings_{"infall::dynamics::longest_softenings"};
  std::list<NamedColumn> named_;
  Buffer<ExternalSource> sources_{"infall::dynamics::sources"};
  SimulationOptions const* options_;
  Domain domain_;
  ParticleArrays constants_;  ///< The members that no step changes.
  bool is_review_due_ = false;
  /// Whether `particles` fills these columns, which it leaves empty where the input did.
  bool shows_ids_ = true;
  bool shows_types_ = true;
};

}  // namespace infall
