#pragma once

#include <optional>
#include <vector>

namespace infall::runner {

/// Foretells the seconds that a job has left from those that it has taken. It reads no clock.
///
/// A place is a value of the step coordinate, and a rate is in seconds a unit of it, so steps may
/// be uneven. The forecast carries the recent rate on, with a trend that fades.
class TimeLeft {
 public:
  /// The job goes from `first`, at 0 seconds, to `last`, in either direction.
  ///
  /// With the `spacing` of a cosmological box's particles, in Mpc/h, places are ln a, and the rate
  /// is expected to grow as haloes form. That prior counts for as much as the job's own growth has
  /// borne it out.
  TimeLeft(double first, double last, std::optional<double> spacing = {});

  /// The job has come this far, which is further than at the last call.
  void note(double place, double seconds);
  /// Zero until something has been noted.
  [[nodiscard]] double seconds() const;

 private:
  /// `done` runs from 0 at the first place to 1 at the last.
  struct Mark {
    double done;
    double seconds;
  };
  /// Means over a stretch of the way.
  struct Rates {
    double measured;
    double expected;  ///< Up to a factor.
  };

  [[nodiscard]] double expected_rate(double done) const;
  [[nodiscard]] double seconds_at(double done) const;
  [[nodiscard]] Rates rates_between(double from, double to) const;

  double first_;
  double way_;
  std::optional<double> spacing_;
  std::vector<Mark> marks_{{0, 0}};
};

}  // namespace infall::runner
