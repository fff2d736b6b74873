#include "gravity/accuracy/tolerance_search.hpp"

#include <algorithm>
#include <cmath>

namespace infall {
namespace {

constexpr double aim = 0.9;
constexpr int most_trials = 16;

/// A pass with less excess than this wastes more time than another trial would.
double least_welcome(int trials) {
  if (trials > 5) return 0;
  return trials > 2 ? 0.55 : 0.65;
}

}  // namespace

std::optional<double> ToleranceSearch::after(double tolerance, double excess, double work) {
  ++trials_;
  if (excess <= 1) {
    passing_ = tolerance;
    bool const is_hemmed_in = tolerance >= loosest_ || (failing_ > 0 && failing_ < 1.1 * tolerance);
    if (excess >= least_welcome(trials_) || is_hemmed_in) return {};
  } else {
    failing_ = tolerance;
    if (passing_ >= failing_) passing_ = 0;
    if (progress_tolerance_ == 0 || excess < 0.7 * progress_excess_) {
      progress_tolerance_ = tolerance;
      progress_excess_ = excess;
      progress_work_ = work;
    }
    // An error that no longer falls with the tolerance is one of rounding.
    bool const is_stuck = tolerance < 1e-4 * progress_tolerance_ || work > 3 * progress_work_;
    if (is_stuck || trials_ >= most_trials) return {};
    if (passing_ > 0 && trials_ > 4) return passing_;
  }

  // The error grows more slowly than the tolerance. Repeated failures step further.
  double const caution = excess > 1 && passing_ == 0 ? std::pow(0.8, std::max(trials_ - 2, 0)) : 1;
  double const guess = tolerance * caution * std::clamp(std::pow(aim / excess, 1.3), 0.02, 6.0);
  if (passing_ == 0 || failing_ == 0) return std::min(guess, loosest_);
  double const quarter = std::pow(failing_ / passing_, 0.25);
  return std::clamp(guess, passing_ * quarter, failing_ / quarter);
}

}  // namespace infall
