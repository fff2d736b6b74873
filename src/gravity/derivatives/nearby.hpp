#pragma once

// The scales that a tree's nodes tell before any walk.

#include "gravity/cells/cells.hpp"

namespace infall {

/// Fewer particles than this say little of the spacing around them.
inline constexpr int telling_count = 8;

/// About the distance of the cells that a node accepts.
template <class Real>
INFALL_FUNCTION double reach_of(Cells<Real> const& cells, int node) {
  return 2 * double{cells.target_radius(node)} + cells.interior(node).least_softening;
}

/// Likewise for a bucket. A few particles may lie far closer together than their neighbours do.
template <class Real>
INFALL_FUNCTION double bucket_reach(Cells<Real> const& cells, int bucket) {
  bool const is_sparse = cells.contents[bucket].count < telling_count && bucket != cells.root();
  return max(reach_of(cells, bucket), is_sparse ? reach_of(cells, cells.parents[bucket]) / 4 : 0);
}

/// The cells must have their signed moments, and may be weighted by other strengths.
template <class Real>
INFALL_FUNCTION double mass_of(Cells<Real> const& cells, int node) {
  return double{cells.mass(node)} * cells.moments[node].x;
}

/// Of mass in the nodes that hold a bucket, which gives the scale of its neighbours' tides.
template <class Real>
INFALL_FUNCTION double highest_density(Cells<Real> const& cells, int bucket) {
  double density = 0;
  for (int node = bucket;; node = cells.parents[node]) {
    double const side = reach_of(cells, node);
    if (node >= cells.buckets || cells.contents[node].count >= telling_count)
      density = max(density, mass_of(cells, node) / (side * side * side));
    if (node == cells.root()) return density;
  }
}

/// The largest m / r^3 at a bucket of the nodes beside those that hold it, which gives the scale of
/// the tide from afar.
template <class Real>
INFALL_FUNCTION double strongest_outer_tide(Cells<Real> const& cells, int bucket) {
  double strongest = 0;
  for (int node = bucket; node != cells.root(); node = cells.parents[node]) {
    Span const siblings = cells.contents[cells.parents[node]];
    for (int other = siblings.first; other < siblings.first + siblings.count; ++other) {
      double const r = length(as<double>(cells.separation(bucket, other))) +
                       cells.interior(other).spread / 2 + reach_of(cells, bucket) / 2;
      if (other != node) strongest = max(strongest, mass_of(cells, other) / (r * r * r));
    }
  }
  return strongest;
}

}  // namespace infall
