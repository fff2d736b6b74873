#pragma once

// The regularised leapfrog, extrapolated to steps of no length (Gragg; Bulirsch and Stoer) and
// steered to a given time. It keeps two running sums in place of a table, and allocates nothing.

#include "few_body/leapfrog.hpp"

namespace infall::few_body {

/// Takes a prepared phase through a span of time, forwards or backwards, one try at a time. Each
/// lane goes at its own pace, and its bits do not depend on the other systems.
template <class System, class N>
class Integration : System::Lanes {
  using Lanes = typename System::Lanes;
  using Lanes::any;
  using Lanes::choose;
  using Lanes::value_of;

 public:
  using Real = typename System::Real;
  using Flag = typename System::Flag;
  using State = typename System::template PhaseOf<N>;

  /// `tolerance` bounds a step's error in each pair's separation and relative velocity, relative to
  /// them. The outside is told times that count from `start`.
  INFALL_FUNCTION Integration(System const& system, State& phase, Real span, double tolerance,
                              Real start = 0.0)
      : system_(system),
        phase_(phase),
        tolerance_(tolerance),
        end_(start + span),
        left_(span),
        is_running_(abs(span) > 0.0) {}

  [[nodiscard]] INFALL_FUNCTION bool is_running() const { return any(is_running_); }
  [[nodiscard]] INFALL_FUNCTION Flag has_landed() const { return !is_running_ && !has_failed(); }
  /// No step is short enough, as when a number is not finite.
  [[nodiscard]] INFALL_FUNCTION Flag has_failed() const { return rejections_ > most_rejections; }
  [[nodiscard]] INFALL_FUNCTION Real time() const { return end_ - value_of(left_); }

  /// Aims at most `longest` ahead, and may go half as far again. Returns where it took a whole
  /// step, of the length that the tolerance allows.
  INFALL_FUNCTION Flag try_step(Real longest = HUGE_VAL) {
    Leapfrog<System, N> leapfrog(system_, phase_, time());
    N const rate = leapfrog.rate();
    Real const sign = choose(value_of(left_) < 0.0, Real(-1.0), 1.0);
    Real const aim = min(abs(value_of(left_)), longest);
    // Newton's method for the s at which the time is up.
    Real const limit = min(min(phase_.step, retry_), longest * value_of(rate));
    Flag const is_cut = abs(value_of(left_ * rate)) > limit;
    N const ds = choose(is_running_, choose(is_cut, N(sign * limit), left_ * rate), N{});
    Real const length = abs(value_of(ds));
    // In so small a share of a whole step, one leapfrog step is accurate and lands.
    Flag const is_last = !is_cut && length < 0.1 * sqrt(tolerance_) * phase_.step;
    Real const columns = choose(is_last, Real(1.0), columns_for(length / phase_.step));

    Change<slots, N> mean;
    Change<slots, Real> error;
    extrapolate(leapfrog, ds, columns, mean, error);
    Real const excess = squared_excess(mean, error, phase_.step / value_of(rate));
    Real const dt = sign * value_of(mean.time);
    Flag const is_accurate = excess <= 1.0 || (is_last && excess < HUGE_VAL);
    Flag const overshoots = !is_last && dt > 1.5 * aim;
    Flag const is_taken = is_running_ && is_accurate && !overshoots;
    Flag const is_whole = length == phase_.step;
    take(is_taken, mean);

    // The error grows as the 13th power of the step. Square roots give the 16th root.
    Real const factor = min(0.9 * rsqrt(sqrt(sqrt(sqrt(sqrt(excess))))), Real(3.0));
    Real const shorter = choose(columns < most_columns, 0.7 * phase_.step,
                                length * choose(factor > 0.2, min(factor, Real(0.7)), 0.2));
    phase_.step = choose(is_running_ && !is_accurate, shorter,
                         choose(is_taken && is_whole, factor * length, phase_.step));
    retry_ = choose(is_accurate && overshoots, length * sqrt(aim / dt), HUGE_VAL);
    needs_all_columns_ = !is_accurate;
    rejections_ = choose(is_taken, Real(0.0), choose(is_running_, rejections_ + 1.0, rejections_));
    is_running_ = is_running_ && !(is_taken && is_last) && !has_failed();
    return is_taken && is_whole;
  }

 private:
  static constexpr int slots = System::Crew::slots;
  static constexpr double most_columns = 7;
  static constexpr double most_rejections = 100;
  /// What extrapolation makes of the rounding in a change.
  static constexpr double noise = 1e-14;

  /// Enough for this share of a whole step to be as accurate as one.
  [[nodiscard]] INFALL_FUNCTION Real columns_for(Real share) const {
    constexpr double shares[] = {1e-4, 0.01, 0.07, 0.22, 0.5};
    Real columns = 2.0;
    for (double const least : shares) columns = choose(share > least, columns + 1.0, columns);
    return choose(needs_all_columns_ && is_running_, Real(most_columns), columns);
  }

  /// Column n takes n leapfrog steps. Its weight is Lagrange's, for a polynomial in 1 / n^2 at 0.
  /// `error` is what leaving out the first column would change.
  INFALL_FLATTEN INFALL_FUNCTION void extrapolate(Leapfrog<System, N>& leapfrog, N const& ds,
                                                  Real columns, Change<slots, N>& mean,
                                                  Change<slots, Real>& error) const {
    system_.crew.each([&](int k) {
      mean.x[k] = mean.v[k] = {};
      error.x[k] = error.v[k] = {};
    });
    mean.binding = mean.time = N{};
    error.time = 0.0;
    Real weight_so_far = 0.0;
    INFALL_NO_UNROLL
    for (int n = 1; any(columns >= n); ++n) {
      Real above = 1.0;
      Real below = 1.0;
      for (int other = 1; other <= most_columns; ++other) {
        if (other == n) continue;
        above = choose(columns >= other, above * (n * n), above);
        below = choose(columns >= other, below * (n * n - other * other), below);
      }
      Flag const counts = columns >= n;
      Real const weight = above / below;
      weight_so_far = weight_so_far + weight;
      // A running mean, so that rounding in the weights leaves their sum at 1.
      Real const share = weight / weight_so_far;
      Real const error_weight = weight / (n * n);
      auto const blend = [&](auto& sum, auto const& part) {
        sum = choose(counts, sum + (part - sum) * share, sum);
      };
      auto const add_error = [&](auto& sum, auto const& part) {
        sum = choose(counts, sum + value_of(part) * error_weight, sum);
      };

      Change<slots, N> const& trial = leapfrog.run(ds, n);
      system_.crew.each([&](int k) {
        blend(mean.x[k], trial.x[k]);
        blend(mean.v[k], trial.v[k]);
        add_error(error.x[k], trial.x[k]);
        add_error(error.v[k], trial.v[k]);
      });
      blend(mean.binding, trial.binding);
      blend(mean.time, trial.time);
      add_error(error.time, trial.time);
      system_.outside.blend_trial(share);
    }
  }

  /// The sum of the squares of the errors over what is allowed. A sum passes on a NaN.
  [[nodiscard]] INFALL_FUNCTION Real squared_excess(Change<slots, N> const& change,
                                                    Change<slots, Real> const& error,
                                                    Real whole_time) const {
    double const tolerance2 = tolerance_ * tolerance_;
    Real own = 0.0;
    system_.crew.template each_pair<0>([&](int k, auto const& other) {
      auto const excess = [&](Triple<Real> const* errors, Triple<N> const* changes, Real scale2) {
        Real const change2 = norm2(value_of(changes[k])) + norm2(value_of(other.of(changes)));
        return norm2(other.of(errors) - errors[k]) /
               (tolerance2 * scale2 + noise * noise * change2);
      };
      Real const r2 = norm2(value_of(System::separation(phase_.x, change.x, k, other)));
      Real const speed2 = norm2(value_of(System::separation(phase_.v, change.v, k, other))) +
                          (system_.mass[k] + other.of(system_.mass)) * rsqrt(r2);
      Real const both = excess(error.x, change.x, r2) + excess(error.v, change.v, speed2);
      own = own + choose(system_.interact(k, other) && other.is_first_visit, both, 0.0);
    });
    Real const of_time = error.time / (tolerance_ * (whole_time + abs(value_of(change.time))));
    return system_.crew.sum(own) + of_time * of_time;
  }

  INFALL_FUNCTION void take(Flag chosen, Change<slots, N> const& change) {
    system_.crew.each([&](int k) {
      Triple<N> const x = phase_.x[k] + change.x[k];
      phase_.x_low[k] = choose(chosen, change.x[k] - (x - phase_.x[k]), phase_.x_low[k]);
      phase_.x[k] = choose(chosen, x, phase_.x[k]);
      phase_.v[k] = choose(chosen, phase_.v[k] + change.v[k], phase_.v[k]);
    });
    phase_.binding = choose(chosen, phase_.binding + change.binding, phase_.binding);
    left_ = choose(chosen, left_ - change.time, left_);
    system_.outside.accept(chosen);
  }

  System const& system_;
  State& phase_;
  double tolerance_;
  Real end_;
  N left_;
  Flag is_running_;
  Flag needs_all_columns_ = false;
  Real retry_ = HUGE_VAL;  ///< The longest ds, after one that went too far in time.
  Real rejections_ = 0.0;  ///< In a row.
};

}  // namespace infall::few_body
