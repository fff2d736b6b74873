#include "run/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::runner {
namespace {

constexpr double max_snapshots = 1e6;
constexpr double max_steps = 1e10;

/// Undoes the rounding of a sum of terms up to `magnitude`: three times 0.1 gives 0.3.
double tidied(double time, double magnitude) {
  double const rounding = 2 * std::numeric_limits<double>::epsilon() * magnitude;
  if (std::abs(time) <= rounding) return 0;
  double const decimal = io::parse_number(fmt::format("{:.12g}", time)).value_or(time);
  return std::abs(decimal - time) <= rounding ? decimal : time;
}

std::vector<double> regular_times(double start, double end, double interval) {
  double const intervals = std::abs(end - start) / interval;
  if (intervals > max_snapshots) {
    io::refuse("--snapshot-every {} makes {:.3g} snapshots, past the limit of {}; lengthen it",
               interval, intervals, max_snapshots);
  }
  std::vector<double> times;
  // An interval that misses the end only by rounding ends there.
  for (int k = 1; k < intervals - 1e-9; ++k) {
    double const span = std::copysign(k * interval, end - start);
    times.push_back(tidied(start + span, std::abs(start) + std::abs(span)));
  }
  return times;
}

}  // namespace

std::vector<double> snapshot_times(double start, setup::RunSettings const& settings) {
  double const end = *settings.t_end;
  std::vector<double> times;
  if (settings.snapshot_every) times = regular_times(start, end, *settings.snapshot_every);
  std::vector<double> listed = settings.snapshot_times;
  for (double const redshift : settings.redshifts) listed.push_back(1 / (1 + redshift));
  for (double const time : listed) {
    if (time > std::min(start, end) && time < std::max(start, end)) times.push_back(time);
  }
  if (end != start) times.push_back(end);
  std::ranges::sort(times, [&](double a, double b) { return end > start ? a < b : a > b; });
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

double step_coordinate(double time, setup::RunSettings const& settings) {
  return settings.is_comoving() ? std::log(time) : time;
}

double checked_steps(double start, double time_step, setup::RunSettings const& settings) {
  double const steps =
      std::abs(step_coordinate(*settings.t_end, settings) - step_coordinate(start, settings)) /
      time_step;
  if (steps > max_steps) {
    io::refuse(
        "a step of {} makes {:.3g} steps, past the limit of {:g}; raise --dt or lower --t-end",
        time_step, steps, max_steps);
  }
  return steps;
}

}  // namespace infall::runner
