#include "gravity/walk/walk_settings.hpp"

#include <algorithm>
#include <cmath>

namespace infall {

bool uses_locals(SolverOptions const& options) {
  return options.method == Method::fmm || (options.method != Method::tree && !options.theta);
}

WalkSettings choose_settings(SolverOptions const& options, double count, bool softened,
                             int largest_bucket, int spline_bucket) {
  // A neighbouring bucket's share of the force falls as the cube root of the count. So the same
  // accuracy is harder to reach with fewer particles.
  double const scale = std::cbrt(std::min(count / 0x1p24, 8.0));
  double const difficulty = options.accuracy * scale;
  // Softened expansions grow faster with the order.
  double const eased = softened ? 3 * difficulty : difficulty;
  int order = 3;
  for (double const limit : {1e-2, 2e-3, 5e-4, 1e-5}) order += eased < limit ? 1 : 0;

  WalkSettings settings;
  if (uses_locals(options)) {
    settings.kind = {options.order.value_or(order), softened};
    settings.multipole_degree = std::min(settings.kind.order - 1, 4);
  } else {
    settings.multipole_degree = options.order.value_or(4);
    // The audit needs at least octupoles to be quick.
    settings.kind = {std::max(settings.multipole_degree, 3) + 1, softened};
  }
  // Smaller buckets trade pairs for cell-cell terms.
  bool const are_pairs_dear = softened || (count < (1 << 22) && difficulty < 1e-3);
  settings.bucket_size = are_pairs_dear ? largest_bucket * 3 / 4 : largest_bucket;
  if (softened && options.kernel == Kernel::spline) settings.bucket_size = spline_bucket;
  settings.first_tolerance = 0.12 * options.accuracy * std::sqrt(scale);
  return settings;
}

bool gains_from_higher_order(SolverOptions const& options, ExpansionKind kind,
                             double pairs_per_particle, bool has_failed) {
  return uses_locals(options) && !options.order && kind.order == 5 && !kind.softened &&
         pairs_per_particle > (has_failed ? 700 : 950);
}

double softening_reach(SolverOptions const& options) {
  return options.kernel == Kernel::spline ? 5.6 : 0.4 / std::sqrt(options.accuracy);
}

}  // namespace infall
