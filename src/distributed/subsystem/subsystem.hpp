#pragma once

#include "core/label.hpp"
#include "core/runtime.hpp"
#include "distributed/subsystem/deal.hpp"
#include "distributed/subsystem/ghosts.hpp"
#include "gravity/gravity.hpp"
#include "gravity/intake.hpp"

namespace infall {

/// A copy of some particles of a larger system, and their gravity on one another alone. Each rank
/// has an equal share of their work, which does not change. Out of a periodic box they are an open
/// system with Ghosts, which follow the members in `bodies` and in the field. Members that are not
/// accessors are collective.
class Subsystem {
 public:
  /// What this rank has of the larger system.
  struct Whole {
    Bodies bodies;
    Label const* labels;
    Field field;
  };

  Subsystem(Exec const& exec, Communicator const& ranks, SolverOptions const& options);

  /// Takes the `count` particles at `rows`, which should run along a space-filling curve. In a box,
  /// they feel each other across its faces up to `reach`. `work` is as for a Deal. `calibrate` must
  /// come next.
  void take(Whole const& whole, int const* rows, int count, double reach,
            std::span<double const> work);
  /// Takes the words of an earlier `calibration`, or none.
  void calibrate(std::span<std::uint64_t const> words);
  [[nodiscard]] std::vector<std::uint64_t> calibration() const;

  /// Moves the values of the rows that were taken to the ranks that have those particles now.
  void deal(AnyColumn& column) { deal_.deal(column); }
  void take_back(AnyColumn& column) { deal_.take_back(column); }
  /// Brings `position_mass` back to the ranks and the order that it was taken from.
  void take_back_positions() { deal_.take_back(position_mass_); }

  /// As Domain's. The flags and rates are for all `bodies`.
  Evaluation evaluate(bool review);
  Evaluation evaluate_active(ParticleFlags const& is_active);
  void dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates) {
    gravity_.dynamical_rates(is_active, rates);
  }

  [[nodiscard]] int count() const { return deal_.dealt_count(); }
  [[nodiscard]] std::uint64_t total_count() const { return deal_.total_count(); }
  /// Of all ranks' members.
  [[nodiscard]] double mass() const { return mass_; }
  [[nodiscard]] Bodies const& bodies() const { return scene_.bodies; }
  [[nodiscard]] Quad<double>* position_mass() const { return position_mass_.data(); }
  [[nodiscard]] Label const* labels() const { return labels_.data(); }
  [[nodiscard]] Field field() const { return gravity_.field(); }
  [[nodiscard]] int const* tree_order() { return gravity_.tree_order(); }
  [[nodiscard]] std::optional<Ghosts> const& ghosts() const { return ghosts_; }

 private:
  Totals totals_of(Span rows);

  Exec exec_;
  Scene scene_;
  DeviceSharing sharing_;
  Deal deal_;
  std::optional<Ghosts> ghosts_;
  Gravity gravity_;
  double mass_ = 0;

  Column<Quad<double>> position_mass_{"infall::subsystem::positions"};
  Column<double> softenings_{"infall::subsystem::softenings"};
  Column<Label> labels_{"infall::subsystem::labels"};
  Column<Quad<double>> estimates_{"infall::subsystem::estimates"};
  ReducePlan<Totals> totals_;
};

}  // namespace infall
