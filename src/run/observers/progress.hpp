#pragma once

#include <chrono>
#include <infall/run.hpp>

#include "run/log.hpp"
#include "run/observers/time_left.hpp"
#include "setup/settings.hpp"

namespace infall::runner {

/// Logs audits, escapers and how far a run has come: a bar on a terminal, and sparse lines
/// elsewhere.
class Progress : public RunObserver {
 public:
  Progress(setup::RunSettings const& settings, Simulation const& start, Log& log);

  void after_step(Simulation const& simulation, bool is_snapshot_time) override;
  void after_snapshot(Snapshot const& share, std::filesystem::path const& path) override;

 private:
  using Clock = std::chrono::steady_clock;

  void log_events(Simulation const& simulation);
  void show_fraction_done(Simulation const& simulation);

  setup::RunSettings const* settings_;
  double first_time_;
  TimeLeft time_left_;
  Log* log_;
  bool terminal_;
  int tenths_logged_ = 0;
  int eta_halvings_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_shown_ = started_;
};

}  // namespace infall::runner
