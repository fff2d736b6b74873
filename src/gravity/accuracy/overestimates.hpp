#pragma once

#include "gravity/walk/walk.hpp"

namespace infall {

/// The check for a walk whose errors count against `error_scale`, in the solver's units.
template <class Real>
EstimateCheck<Real> estimate_check(ErrorScale const& error_scale) {
  // A reference is at most its bucket's least estimate, and the promise has room for twice that.
  constexpr Real margin = 0.5;
  double const least = error_scale.least_acceleration;
  return {margin, static_cast<Real>(least),
          static_cast<Real>(least > 0 ? 0 : error_scale.floor(1, vanishing_share))};
}

/// Flags the input rows whose `fields` fail the walk's check, and clears the others' flags.
template <class Real>
void flag_overestimates(Exec const& exec, Walk<Real> const& walk, Quad<Real> const* fields,
                        std::uint8_t* flags) {
  Cells<Real> const targets = walk.targets;
  EstimateCheck<Real> const check = walk.estimate_check;
  for_each_index(
      "infall::gravity::flag_overestimates", exec, targets.buckets, KOKKOS_LAMBDA(int bucket) {
        Span const span = targets.contents[bucket];
        for (int k = span.first; k < span.first + span.count; ++k) {
          int const row = targets.rows[k];
          flags[row] = check.fails(fields[row], targets.reference_acceleration(bucket)) ? 1 : 0;
        }
      });
}

}  // namespace infall
