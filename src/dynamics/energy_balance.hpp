#pragma once

#include <infall/simulation.hpp>

#include "dynamics/background.hpp"
#include "dynamics/conserved_sums.hpp"
#include "dynamics/saved_simulation.hpp"

namespace infall {

/// Keeps a simulation's accounts of energy, in its History, and judges them. It has two: the total,
/// and the system's own energy about its centre of mass, which an orbit's energy would hide.
class EnergyBalance {
 public:
  /// Both must outlive this.
  EnergyBalance(SimulationOptions const& options, History& history)
      : options_(&options), history_(&history), background_(options.cosmology) {}

  void note_merger(Merger const& merger) { history_->first_energy -= merger.energy; }
  // Each takes the totals before and after a change.
  void note_new_particles(ConservedSums const& before, ConservedSums const& after);
  void note_escapers(ConservedSums const& before, ConservedSums const& after);
  /// From the history's time to `end`.
  void note_step(ConservedSums const& before, ConservedSums const& after, FieldWork const& work,
                 double end);

  [[nodiscard]] double error(ConservedSums const& now) const;
  /// Says whether the error is a fair test of all particles' steps.
  void allow_longer_steps(bool is_allowed);
  /// Shortens the block steps to come if the error has grown, and lengthens them if the first big
  /// step made next to none. Does neither if the caller chose eta.
  void adapt_steps(ConservedSums const& now);
  /// Throws EnergyDrift if the error is past the limit.
  void require_kept(ConservedSums const& now) const;

 private:
  [[nodiscard]] double a() const { return background_.expansion(history_->time); }
  [[nodiscard]] double scaled_energy(ConservedSums const& sums) const;
  [[nodiscard]] double magnitude(ConservedSums const& sums) const;
  [[nodiscard]] double total_scale(ConservedSums const& now) const;
  [[nodiscard]] double total_error(ConservedSums const& now) const;
  [[nodiscard]] double own_error() const;
  [[nodiscard]] double judged_error(ConservedSums const& now) const;
  [[nodiscard]] bool is_satellite(ConservedSums const& sums) const;
  [[nodiscard]] double solver_noise(ConservedSums const& now) const;

  SimulationOptions const* options_;
  History* history_;
  Background background_;
  bool allows_longer_steps_ = false;
};

}  // namespace infall
