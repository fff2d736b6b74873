#pragma once

#include <chrono>
#include <kokkos_compat.hpp>
#include <utility>

namespace infall {

/// Times work on the device. For reports only: no choice may depend on a clock.
class Stopwatch {
 public:
  explicit Stopwatch(Exec const& exec) : exec_(exec), last_(now(exec)) {}

  /// Waits for the device, and returns the seconds since the last call or the start.
  double lap() {
    Clock::time_point const start = std::exchange(last_, now(exec_));
    return std::chrono::duration<double>(last_ - start).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static Clock::time_point now(Exec const& exec) {
    fence(exec);
    return Clock::now();
  }

  Exec exec_;
  Clock::time_point last_;
};

}  // namespace infall
