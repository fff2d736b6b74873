#pragma once

// One particle's search for its nearest, for kernels.

#include "tree/neighbour_tree.hpp"

namespace infall {

/// The nearest particles so far, as a binary heap with the farthest on top.
struct Candidates {
  int size;
  int* particles;
  double* squares;

  /// Puts a particle in `slot`, whose two subtrees are heaps, or below it.
  INFALL_FUNCTION void sink(int slot, int particle, double square) const {
    for (int child = 2 * slot + 1; child < size; child = 2 * slot + 1) {
      if (child + 1 < size && squares[child + 1] > squares[child]) ++child;
      if (squares[child] <= square) break;
      particles[slot] = particles[child];
      squares[slot] = squares[child];
      slot = child;
    }
    particles[slot] = particle;
    squares[slot] = square;
  }
};

/// Leaves their distances in place of the squares. There must be as many particles as candidates.
INFALL_FUNCTION void search_nearest(NeighbourCells const& cells, int target,
                                    Candidates const& best) {
  Triple<double> const point = cells.position(target);
  // Neighbours along the curve give a first bound.
  int const first = max(0, min(target - best.size / 2, cells.count - best.size));
  for (int slot = best.size - 1; slot >= 0; --slot) {
    best.sink(slot, first + slot, cells.metric.squared(point, cells.position(first + slot)));
  }
  double bound = best.squares[0];

  // Without the margin, rounding could make every node of a coincident heap seem worth a look.
  constexpr double margin = 1 + 1e-15;
  auto const consider = [&](int other) {
    double const square = cells.metric.squared(point, cells.position(other));
    if (square >= bound || (other >= first && other < first + best.size)) return;
    best.sink(0, other, square);
    bound = best.squares[0];
  };
  // Outwards from its own bucket, so that the bound is tight before large nodes are met.
  int searched = -1;
  for (int top = cells.bucket_holding(target);; top = cells.parents[top]) {
    auto const may_be_nearer = [&](int node) {
      return node != searched &&
             cells.metric.least_squared(point, cells.geometry[node].box) * margin < bound;
    };
    cells.walk(top, may_be_nearer, consider);
    if (top == cells.root()) break;
    searched = top;
  }
  for (int slot = 0; slot < best.size; ++slot) best.squares[slot] = sqrt(best.squares[slot]);
}

}  // namespace infall
