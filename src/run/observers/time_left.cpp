#include "run/observers/time_left.hpp"

#include <algorithm>
#include <cmath>

namespace infall::runner {
namespace {

/// Marks are thinned to about this many, however many steps there are.
constexpr double most_marks = 1024;
/// The share of the way over which rates are measured. A shorter one is at the mercy of an audit.
constexpr double longest_window = 1.0 / 8;
/// Of a change in ln(rate) from one window to the next, this share is taken to come again, since
/// the rest is as likely to be noise.
constexpr double trend_share = 0.5;
constexpr double largest_trend = 0.15;
/// The prior weighs as much as a measurement over which it expects ln(rate) to rise by this.
constexpr double prior_weight = 0.8;
constexpr double largest_prior_power = 1;

/// Flat while the field is smooth, then rising with the share of particles in haloes, and level
/// once most are. Fewer and heavier particles resolve only later haloes. It is fitted to boxes with
/// spacings of 0.4 and 1 Mpc/h.
double clustering_rate(double expansion, double spacing) {
  constexpr double growth = 22;
  double const half_grown_at = 0.39 * std::pow(spacing, 0.35);
  return growth - (growth - 1) / (1 + std::pow(expansion / half_grown_at, 3.5));
}

template <class Function>
double mean_between(double from, double to, Function const& function) {
  constexpr int panels = 32;
  double sum = 0;
  for (int panel = 0; panel < panels; ++panel) {
    sum += function(std::lerp(from, to, (panel + 0.5) / panels));
  }
  return sum / panels;
}

}  // namespace

TimeLeft::TimeLeft(double first, double last, std::optional<double> spacing)
    : first_(first), way_(last - first), spacing_(spacing) {}

void TimeLeft::note(double place, double seconds) {
  double const done = std::min((place - first_) / way_, 1.0);
  if (!(done > marks_.back().done)) return;
  bool const is_crowded =
      marks_.size() > 2 && marks_.back().done - marks_[marks_.size() - 2].done < 1 / most_marks;
  if (is_crowded) marks_.pop_back();
  marks_.push_back({done, seconds});
}

double TimeLeft::seconds() const {
  double const done = marks_.back().done;
  if (done == 0) return 0;
  double const window = std::min(done / 2, longest_window);
  Rates const first = rates_between(0, window);
  Rates const earlier = rates_between(done - 2 * window, done - window);
  Rates const recent = rates_between(done - window, done);
  if (!(first.measured > 0 && earlier.measured > 0 && recent.measured > 0)) {
    return marks_.back().seconds * (1 - done) / done;
  }

  // The rate is taken to go as a power of the expected one: 1 at first, and then by least squares.
  double const expected_rise = std::log(recent.expected / first.expected);
  double const measured_rise = std::log(recent.measured / first.measured);
  double const weight = prior_weight * prior_weight;
  double const power = std::clamp(
      (expected_rise * measured_rise + weight) / (expected_rise * expected_rise + weight), 0.0,
      largest_prior_power);
  // What that does not explain of the last window's change goes on for about one more. A short
  // window says little of a long way.
  double const unexplained = std::log(recent.measured / earlier.measured) -
                             power * std::log(recent.expected / earlier.expected);
  double const trend = std::clamp(trend_share * unexplained, -largest_trend, largest_trend) *
                       window / longest_window;

  auto const rate_at = [&](double later) {
    double const windows_on = (later - done) / window + 0.5;
    return recent.measured * std::pow(expected_rate(later) / recent.expected, power) *
           std::exp(trend * (1 - std::exp(-windows_on)));
  };
  return (1 - done) * mean_between(done, 1, rate_at);
}

double TimeLeft::expected_rate(double done) const {
  return spacing_ ? clustering_rate(std::exp(first_ + done * way_), *spacing_) : 1;
}

double TimeLeft::seconds_at(double done) const {
  auto const after =
      std::ranges::lower_bound(marks_.begin() + 1, marks_.end() - 1, done, {}, &Mark::done);
  Mark const& before = *(after - 1);
  return std::lerp(before.seconds, after->seconds,
                   (done - before.done) / (after->done - before.done));
}

TimeLeft::Rates TimeLeft::rates_between(double from, double to) const {
  return {(seconds_at(to) - seconds_at(from)) / (to - from),
          mean_between(from, to, [this](double done) { return expected_rate(done); })};
}

}  // namespace infall::runner
