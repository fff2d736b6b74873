#pragma once

#include <chrono>
#include <infall/run.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "run/log.hpp"

namespace infall::runner {

/// Measures a job from its own construction. Each moment goes to one phase, by default the set-up.
class CostMeter {
 public:
  using Phase = double RunCost::*;

  /// Has time count towards a phase while it lives, apart from that of any within it.
  class Timing {
   public:
    Timing(CostMeter& meter, Phase phase) : meter_(&meter), outer_(meter.switch_to(phase)) {}
    Timing(Timing const&) = delete;
    Timing& operator=(Timing const&) = delete;
    ~Timing() { meter_->switch_to(outer_); }

   private:
    CostMeter* meter_;
    Phase outer_;
  };

  CostMeter();

  [[nodiscard]] Timing time(Phase phase) { return {*this, phase}; }
  /// The solver's work so far belongs to the set-up.
  void begin_steps(Simulation const& simulation);
  /// Collective.
  RunCost finish(Simulation const& simulation, Communicator const& ranks);

 private:
  using Clock = std::chrono::steady_clock;

  /// Returns the phase that ends.
  Phase switch_to(Phase phase);

  RunCost cost_;
  Phase phase_ = &RunCost::setup;
  Clock::time_point phase_start_ = Clock::now();
  PhaseSeconds solver_before_steps_;
  std::uint64_t first_count_ = 0;
};

/// Under their names in JSON.
using NamedSeconds = std::vector<std::pair<std::string_view, double>>;

/// These add up to the whole.
NamedSeconds phases_of(RunCost const& cost);
/// These add up to the steps: the solver's phases, and "other".
NamedSeconds step_phases_of(RunCost const& cost);

void log_cost(Log& log, RunCost const& cost);

}  // namespace infall::runner
