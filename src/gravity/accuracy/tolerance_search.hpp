#pragma once

#include <optional>

namespace infall {

/// Looks for about the loosest tolerance that passes its audit. Each trial costs a walk, so the
/// search grows less choosy as it goes on.
class ToleranceSearch {
 public:
  /// Tolerances above `loosest` are not tried.
  explicit ToleranceSearch(double loosest) : loosest_(loosest) {}

  /// Takes a trial's work and its audit, which passes if `excess` is at most 1. Returns the next
  /// tolerance to try, or nothing if this one is good enough or no tighter one would help.
  std::optional<double> after(double tolerance, double excess, double work);

 private:
  double loosest_;
  int trials_ = 0;
  /// The loosest tolerance known to pass, and the tightest known to fail. Zero: none.
  double passing_ = 0;
  double failing_ = 0;
  /// The last failure that was clearly better than those before it.
  double progress_tolerance_ = 0;
  double progress_excess_ = 0;
  double progress_work_ = 0;
};

}  // namespace infall
