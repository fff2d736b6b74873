#include "run/observers/time_left.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "support/catch.hpp"

namespace infall::test {
namespace {

using runner::TimeLeft;
using Rate = std::function<double(double)>;

/// Steps that end at `places`, and cost `rate(place)` seconds a unit.
struct MadeUpJob {
  std::vector<double> places;
  Rate rate;

  [[nodiscard]] double seconds_of(std::size_t step) const {
    double const from = places[step - 1];
    return rate((from + places[step]) / 2) * std::abs(places[step] - from);
  }

  /// The largest factor by which the forecast is off, from this share of the steps on.
  [[nodiscard]] double worst_factor(std::optional<double> spacing, double from_share = 0) const {
    double left = 0;
    for (std::size_t step = 1; step < places.size(); ++step) left += seconds_of(step);
    TimeLeft forecast(places.front(), places.back(), spacing);
    double taken = 0;
    double worst = 1;
    for (std::size_t step = 1; step + 1 < places.size(); ++step) {
      taken += seconds_of(step);
      left -= seconds_of(step);
      forecast.note(places[step], taken);
      if (static_cast<double>(step) < from_share * static_cast<double>(places.size())) continue;
      double const factor = forecast.seconds() / left;
      if (!std::isfinite(factor)) return HUGE_VAL;
      worst = std::max({worst, factor, 1 / factor});
    }
    return worst;
  }
};

/// With a `power` under 1, the first steps are the longest.
std::vector<double> step_ends(double first, double last, int steps, double power = 1) {
  std::vector<double> places;
  for (int step = 0; step <= steps; ++step) {
    places.push_back(std::lerp(first, last, std::pow(static_cast<double>(step) / steps, power)));
  }
  return places;
}

double steady_rate(double /*place*/) { return 3; }

/// Flat, a power law and flat again, with corners that the prior does not have.
Rate box_rate(double onset, double power, double growth) {
  return [=](double log_a) {
    return std::clamp(std::pow(std::exp(log_a) / onset, power), 1.0, growth);
  };
}

TEST_CASE("The time left is exact at a constant cost, whatever the steps") {
  auto const places = GENERATE(step_ends(0, 10, 4), step_ends(5, -20, 100),
                               step_ends(1, 2, 50, 0.5), step_ends(0, 1, 5000));
  CHECK(MadeUpJob{places, steady_rate}.worst_factor({}) == Approx(1));
}

TEST_CASE("The time left foresees a box's growing cost") {
  // The first is near the prior. The second grows half as far, as a box does on a CPU.
  auto const [rate, early_limit, late_limit] = GENERATE(table<Rate, double, double>(
      {{box_rate(0.07, 1.6, 21), 1.4, 1.4}, {box_rate(0.1, 1.7, 10), 3.1, 2.2}}));
  double const power = GENERATE(1.0, 0.6);
  MadeUpJob const whole{step_ends(std::log(0.02), 0, 100, power), rate};
  CHECK(whole.worst_factor({}) > 2 * early_limit);
  CHECK(whole.worst_factor(0.4) < early_limit);
  CHECK(whole.worst_factor(0.4, 0.5) < late_limit);

  MadeUpJob const resumed{step_ends(std::log(0.3), 0, 40, power), rate};
  CHECK(resumed.worst_factor(0.4) < 1.6);
}

TEST_CASE("The time left expects a coarse box to cluster later, and still to cluster") {
  MadeUpJob const coarse{step_ends(std::log(0.02), 0, 100), box_rate(0.12, 1.8, 18)};
  CHECK(coarse.worst_factor(1) < 1.5);
  CHECK(coarse.worst_factor(0.05) > 2);
}

TEST_CASE("The time left lets go of the prior in a box that does not cluster") {
  MadeUpJob const job{step_ends(std::log(0.02), 0, 100), steady_rate};
  // Haloes should have formed early.
  constexpr double fine_spacing = 0.002;
  CHECK(job.worst_factor(fine_spacing, 0.5) < 1.5);
  CHECK(job.worst_factor(fine_spacing, 0.67) < 1.1);
}

TEST_CASE("The time left follows a cost that has changed, or keeps rising") {
  MadeUpJob const collapse{step_ends(0, 1, 200), [](double t) { return t < 0.3 ? 1.0 : 5.0; }};
  CHECK(collapse.worst_factor({}, 0.56) == Approx(1));
  MadeUpJob const rising{step_ends(0, 1, 200), [](double t) { return std::exp(t); }};
  CHECK(rising.worst_factor({}, 0.5) < 1.35);
}

TEST_CASE("No time is left at the end, or foretold by a clock that has not moved") {
  TimeLeft forecast(0, 2);
  CHECK(forecast.seconds() == 0);
  forecast.note(1, 0);
  CHECK(forecast.seconds() == 0);
  forecast.note(2, 7);
  CHECK(forecast.seconds() == 0);
}

}  // namespace
}  // namespace infall::test
