#include "run/cost.hpp"

#include <algorithm>
#include <array>

#include "core/peak_memory.hpp"

namespace infall::runner {
namespace {

constexpr auto solver_phases = std::to_array<std::pair<std::string_view, double PhaseSeconds::*>>(
    {{"tree", &PhaseSeconds::tree},
     {"upward", &PhaseSeconds::upward},
     {"far", &PhaseSeconds::far},
     {"near", &PhaseSeconds::near},
     {"exchange", &PhaseSeconds::exchange}});

}  // namespace

// Reading the peak starts it anew, so that an earlier run's does not count.
CostMeter::CostMeter() { device_bytes_peak(); }

void CostMeter::begin_steps(Simulation const& simulation) {
  solver_before_steps_ = simulation.phase_seconds();
  first_count_ = simulation.diagnostics().count;
}

RunCost CostMeter::finish(Simulation const& simulation, Communicator const& ranks) {
  switch_to(phase_);
  for (auto const& [name, member] : solver_phases) {
    cost_.solver.*member = simulation.phase_seconds().*member - solver_before_steps_.*member;
  }
  std::uint64_t const peak = device_bytes_peak();
  cost_.peak_device_bytes = std::ranges::max(ranks.gather(peak));
  cost_.peak_bytes_per_particle = static_cast<double>(ranks.sum(peak)) /
                                  static_cast<double>(std::max<std::uint64_t>(first_count_, 1));
  return cost_;
}

CostMeter::Phase CostMeter::switch_to(Phase phase) {
  Clock::time_point const start = std::exchange(phase_start_, Clock::now());
  double const seconds = std::chrono::duration<double>(phase_start_ - start).count();
  cost_.*phase_ += seconds;
  cost_.seconds += seconds;
  return std::exchange(phase_, phase);
}

NamedSeconds phases_of(RunCost const& cost) {
  NamedSeconds phases{{"device_start", cost.device_start},
                      {"reading", cost.reading},
                      {"setup", cost.setup},
                      {"steps", cost.steps},
                      {"snapshots", cost.snapshots},
                      {"checkpoints", cost.checkpoints}};
  if (cost.analysis > 0) phases.emplace_back("analysis", cost.analysis);
  return phases;
}

NamedSeconds step_phases_of(RunCost const& cost) {
  NamedSeconds phases;
  double other = cost.steps;
  for (auto const& [name, member] : solver_phases) {
    phases.emplace_back(name, cost.solver.*member);
    other -= cost.solver.*member;
  }
  // On several ranks each of the solver's phases is the slowest rank's, so they may add up to more.
  phases.emplace_back("other", std::max(other, 0.0));
  return phases;
}

void log_cost(Log& log, RunCost const& cost) {
  auto const log_phase = [&](std::string label, double seconds) {
    std::ranges::replace(label, '_', ' ');
    log.line("  {:<12} {:10.3f} s {:3.0f}%", label, seconds, 100 * seconds / cost.seconds);
  };
  log.line("device memory at its peak: {} bytes, {:.0f} a particle", cost.peak_device_bytes,
           cost.peak_bytes_per_particle);
  log.line("time by phase, of {:.3f} s:", cost.seconds);
  for (auto const& [name, seconds] : phases_of(cost)) {
    log_phase(std::string(name), seconds);
    if (name != "steps") continue;
    for (auto const& [part, part_seconds] : step_phases_of(cost)) {
      bool const is_part = part_seconds > 0 && part_seconds < seconds;
      if (is_part) log_phase(fmt::format("  {}", part), part_seconds);
    }
  }
}

}  // namespace infall::runner
