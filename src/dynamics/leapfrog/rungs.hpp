#pragma once

// Block steps. A particle on rung k takes steps of 2^-k of the big step. Within a big step, time is
// a whole number of ticks, and the particles whose steps end on a tick are those on its active rung
// or deeper.
//
// Each sub-step drifts all particles, which is a waste where few are active. So a system may keep
// only the rungs down to a cap. Those beyond it get the cap's kicks, less those of their own
// gravity, and between two such kicks they take block steps as a FastSystem, which may part again.
// This is the hierarchical splitting of Pelupessy et al. (2012, New Astron. 17, 711) and Springel
// et al. (2021, MNRAS 506, 2871), at the rungs where it pays.

#include <bit>
#include <infall/simulation.hpp>
#include <optional>

#include "dynamics/background.hpp"
#include "dynamics/leapfrog/fast_system.hpp"
#include "dynamics/leapfrog/leapfrog.hpp"
#include "dynamics/leapfrog/pace.hpp"
#include "dynamics/leapfrog/turn.hpp"

namespace infall {

/// Takes big steps in sub-steps, all but the last evaluation and kick of each.
class Rungs {
 public:
  /// Has `system` evaluate the flagged particles, or all of them if there are no flags.
  using Evaluate =
      std::function<void(SteppedSystem& system, double time, ParticleFlags const& is_active)>;

  /// The `history` gets the counts of sub-steps and of single particles' steps.
  Rungs(SteppedSystem& system, SimulationOptions const& options, History& history);

  /// A big step that suits the fastest particle if all share it, and otherwise a few steps of a
  /// typical one.
  double natural_step(double s);

  /// Takes the particles from s to s + span, and returns the kick that they then lack.
  Kick advance(double s, double span, Evaluate const& evaluate);
  /// While `advance` has them evaluated: the kick that the active particles lack.
  [[nodiscard]] Kick owed_kick() const { return half_kicks(tick_, false); }
  /// Adds a kick that all are about to get to `field_work`.
  void note_work(Kick const& kick);
  /// What the external fields have done to this rank's particles since `advance` began.
  [[nodiscard]] FieldWork const& field_work() const { return field_work_; }

 private:
  static constexpr std::uint32_t whole_step = std::uint32_t{1} << deepest_rung;

  struct Step {
    double s;
    double span;
    /// The kicks and the drift of a particle that takes it whole.
    StepFactors whole;
    /// How many times it has been halved from the big step of the whole system.
    int depth;
    /// Particles above this mass can hold others in orbits far faster than their own motion.
    double heavy_mass;
    bool is_fast = false;
    /// What a larger system's kicks give the particles of their own gravity, at each end.
    double opening_given = 0;
    double closing_given = 0;

    [[nodiscard]] double at(std::uint32_t tick) const { return s + tick * (span / whole_step); }
  };

  static int active_rung(std::uint32_t tick) {
    return tick % whole_step == 0 ? 0 : deepest_rung - std::countr_zero(tick);
  }

  [[nodiscard]] double eta() const { return std::ldexp(first_eta_, -history_->eta_halvings); }
  [[nodiscard]] double mean_density() const;
  [[nodiscard]] bool holds_mean_density() const;
  Kick take_block_steps(Step const& step, Evaluate const& evaluate);
  int choose_cap(RungChoice const& choice);
  [[nodiscard]] RungChoice rung_choice(std::uint32_t tick, ParticleFlags const& is_active);
  [[nodiscard]] double half_kick(std::uint32_t tick, int rung, bool is_opening) const;
  [[nodiscard]] Kick half_kicks(std::uint32_t tick, bool is_opening) const;
  std::uint32_t turn(std::uint32_t tick, RungChoice const& choice, ParticleFlags const& is_active);
  void advance_fast(std::uint32_t tick, Evaluate const& evaluate);

  SteppedSystem* system_;
  SimulationOptions const* options_;
  History* history_;
  Background background_;
  double first_eta_;
  Pacer pacer_;
  TurnPlan turns_;

  // Of the step under way.
  Step step_{};
  int cap_ = deepest_rung;
  std::uint32_t tick_ = 0;  ///< Of the last evaluation.
  FieldWork field_work_{};

  std::unique_ptr<FastSystem> fast_system_;
  std::unique_ptr<Rungs> fast_rungs_;
  Buffer<std::uint8_t> flags_{"infall::dynamics::active"};
  ReducePlan<FieldWork> adding_work_;
};

}  // namespace infall
