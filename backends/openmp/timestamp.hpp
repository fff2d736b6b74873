#pragma once

#include <chrono>
#include <kokkos_compat.hpp>

namespace infall::vendor {

/// A moment in the device's own order of work, which on a CPU is the host's.
class Timestamp {
 public:
  void record(Exec const& /*exec*/) { time_ = std::chrono::steady_clock::now(); }

  [[nodiscard]] double seconds_since(Timestamp const& earlier) const {
    return std::chrono::duration<double>(time_ - earlier.time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_;
};

}  // namespace infall::vendor
