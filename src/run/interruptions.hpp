#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <string>

#include "setup/settings.hpp"

namespace infall::runner {

/// While one lives, SIGTERM, SIGINT and SIGUSR1 ask a run to stop, and a second SIGINT ends the
/// process. The first signal is acknowledged at once, on standard error.
class StopSignals {
 public:
  StopSignals();
  StopSignals(StopSignals const&) = delete;
  StopSignals& operator=(StopSignals const&) = delete;
  ~StopSignals();

 private:
  static constexpr std::array numbers{SIGTERM, SIGINT, SIGUSR1};
  std::array<struct sigaction, numbers.size()> earlier_{};
  struct sigaction earlier_on_broken_pipe_{};
};

/// Watches those signals and the wall clock. These decide when a run checkpoints and stops, and
/// never what it computes.
class Interruptions {
 public:
  Interruptions(setup::JobSettings const& settings, Communicator const& ranks);

  /// The first step starts now. Until one is timed, a checkpoint's time is guessed from its size.
  void start(std::uint64_t checkpoint_bytes);
  void checkpoint_written(double seconds);

  struct Advice {
    bool wants_checkpoint = false;
    std::string stop_cause;  ///< Empty: go on.
  };
  /// Collective, after each step.
  Advice after_step();

  /// Since this was made.
  [[nodiscard]] double elapsed() const;

 private:
  Communicator ranks_;
  std::chrono::steady_clock::time_point made_ = std::chrono::steady_clock::now();
  double limit_;
  double interval_;
  double last_step_ = 0;
  double last_checkpoint_ = 0;
  double step_seconds_ = 0;  ///< The longest of the recent ones.
  double checkpoint_seconds_ = 0;
};

}  // namespace infall::runner
