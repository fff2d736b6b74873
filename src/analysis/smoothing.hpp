#pragma once

// The kernel of smoothed densities.

#include <numbers>

#include "tree/neighbour_tree.hpp"

namespace infall::analysis {

/// The cubic spline of Monaghan and Lattanzio (1985), scaled to be 1 at the centre.
INFALL_FUNCTION double spline_weight(double distance, double radius) {
  double const q = radius > 0 ? distance / radius : 0;
  double const rest = max(1 - q, 0.0);
  return q < 0.5 ? 1 - 6 * q * q * rest : 2 * rest * rest * rest;
}

INFALL_FUNCTION double smoothed_density(double weighted_mass, double radius) {
  constexpr double volume = std::numbers::pi / 8;
  return weighted_mass == 0 ? 0 : weighted_mass / volume / radius / radius / radius;
}

/// One particle's neighbours.
struct Neighbours {
  int size;
  int* particles;
  double* distances;

  /// By distance and then by mass, in which order a sum has the same bits in any tree. A heapsort.
  INFALL_FUNCTION void sort(NeighbourCells const& cells) const {
    for (int slot = size / 2 - 1; slot >= 0; --slot) sink(cells, slot, size);
    for (int end = size - 1; end > 0; --end) {
      trade(0, end);
      sink(cells, 0, end);
    }
  }

 private:
  [[nodiscard]] INFALL_FUNCTION bool precedes(NeighbourCells const& cells, int a, int b) const {
    if (distances[a] != distances[b]) return distances[a] < distances[b];
    return cells.particles[particles[a]].w < cells.particles[particles[b]].w;
  }
  INFALL_FUNCTION void trade(int a, int b) const {
    int const particle = particles[a];
    double const distance = distances[a];
    particles[a] = particles[b];
    distances[a] = distances[b];
    particles[b] = particle;
    distances[b] = distance;
  }
  INFALL_FUNCTION void sink(NeighbourCells const& cells, int slot, int end) const {
    for (int child = 2 * slot + 1; child < end; slot = child, child = 2 * slot + 1) {
      if (child + 1 < end && precedes(cells, child, child + 1)) ++child;
      if (!precedes(cells, slot, child)) return;
      trade(slot, child);
    }
  }
};

}  // namespace infall::analysis
