#pragma once

#include <gpu_runtime.hpp>

namespace infall::vendor {

/// A moment in the device's own order of work.
class Timestamp {
 public:
  Timestamp() { check(hipEventCreate(&event_)); }
  Timestamp(Timestamp const&) = delete;
  Timestamp& operator=(Timestamp const&) = delete;
  ~Timestamp() { static_cast<void>(hipEventDestroy(event_)); }

  /// Only enqueues.
  void record(Exec const& exec) { check(hipEventRecord(event_, exec.hip_stream())); }

  /// Waits for this moment to come.
  [[nodiscard]] double seconds_since(Timestamp const& earlier) const {
    float milliseconds = 0;
    check(hipEventSynchronize(event_));
    check(hipEventElapsedTime(&milliseconds, earlier.event_, event_));
    return 1e-3 * milliseconds;
  }

 private:
  hipEvent_t event_{};
};

}  // namespace infall::vendor
