#pragma once

#include <infall/solver.hpp>

#include "gravity/expansion/orders.hpp"

namespace infall {

/// What is fastest for a problem, as measured on the benchmark sets. Any choice gives the accuracy
/// asked for, since the audit corrects the tolerance.
struct WalkSettings {
  ExpansionKind kind;  ///< Its order is still to be rounded to one that is compiled.
  int multipole_degree = 0;
  int bucket_size = 0;
  double first_tolerance = 0;
};

/// What the tree methods have learnt about the particles.
struct TreeTuning {
  WalkSettings settings;
  double tolerance = 0;  ///< Zero until the settings are chosen.
  std::uint64_t audits = 0;
  int image_degree = 0;  ///< Of FarImages.
};

/// Whether the options ask for the multipole method, as against the classical tree.
bool uses_locals(SolverOptions const& options);

WalkSettings choose_settings(SolverOptions const& options, double count, bool softened,
                             int largest_bucket, int spline_bucket);

/// Whether a walk should be repeated at the next order. One that `has_failed` its audit is to be
/// repeated anyway.
bool gains_from_higher_order(SolverOptions const& options, ExpansionKind kind,
                             double pairs_per_particle, bool has_failed);

/// Unsoftened expansions are cheaper, but leave the pairs within about this many softening lengths
/// to be summed one by one.
double softening_reach(SolverOptions const& options);

/// With more such neighbours than this a particle, softened expansions are faster.
inline constexpr double most_softened_neighbours = 100;

}  // namespace infall
