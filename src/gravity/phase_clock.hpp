#pragma once

#include <deque>
#include <infall/solver.hpp>
#include <timestamp.hpp>

namespace infall {

enum class Phase : std::uint8_t { tree, upward, far, near, halo };

/// Times the phases of an evaluation without making the host wait between them. For reports only.
class PhaseClock {
 public:
  explicit PhaseClock(Exec const& exec) : exec_(exec) {}

  /// Forgets all that went before.
  void start(Phase phase) {
    used_ = 0;
    enter(phase);
  }

  /// What is enqueued from now on belongs to `phase`.
  void enter(Phase phase) {
    if (used_ == 0 || marks_[used_ - 1].phase != phase) mark(phase);
  }

  /// Waits for the device, and adds the times since the start to `report`.
  void stop(Evaluation& report) {
    mark({});
    double* const seconds[] = {&report.tree_seconds, &report.upward_seconds, &report.far_seconds,
                               &report.near_seconds, &report.exchange.halo_seconds};
    for (std::size_t k = 1; k < used_; ++k) {
      *seconds[static_cast<int>(marks_[k - 1].phase)] +=
          marks_[k].time.seconds_since(marks_[k - 1].time);
    }
    used_ = 0;
  }

 private:
  struct Mark {
    vendor::Timestamp time;
    Phase phase{};
  };

  void mark(Phase phase) {
    if (used_ == marks_.size()) marks_.emplace_back();
    marks_[used_].phase = phase;
    marks_[used_++].time.record(exec_);
  }

  Exec exec_;
  std::deque<Mark> marks_;
  std::size_t used_ = 0;
};

}  // namespace infall
