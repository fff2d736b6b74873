#pragma once

#include <infall/solver.hpp>

#include "gravity/orders.hpp"

namespace infall {

/// What is fastest for a problem, as measured on the benchmark sets. Any choice gives the accuracy
/// asked for, since the audit corrects the tolerance.
struct WalkSettings {
  ExpansionKind kind;  ///< Its order is still to be rounded to one that is compiled.
  int multipole_degree = 0;
  int bucket_size = 0;
  double first_tolerance = 0;
};

/// Whether the options ask for the multipole method, as against the classical tree.
bool uses_locals(SolverOptions const& options);

WalkSettings choose_settings(SolverOptions const& options, int count, bool softened,
                             int largest_bucket);

/// Unsoftened expansions are cheaper, but leave the pairs within about this many softening lengths
/// to be summed one by one.
double softening_reach(SolverOptions const& options);

/// With more such neighbours than this a particle, softened expansions are faster.
inline constexpr double most_softened_neighbours = 100;

}  // namespace infall
