#pragma once

#include <optional>

#include "gravity/cells.hpp"
#include "gravity/orders.hpp"
#include "gravity/softening.hpp"

namespace infall {

struct TreeSettings {
  int bucket_size = 0;
  /// Gives particles of unlike softening subtrees of their own.
  bool by_softening = false;
  /// The units must suit at least this extent...
  double least_extent = 0;
  /// ...unless they are another tree's.
  std::optional<Units> units{};
};

/// Owns all that Cells points to.
template <class Real>
class Tree {
 public:
  /// Sorts the particles, of which there is at least one, and measures the nodes.
  void build(Exec const& exec, Bodies const& bodies, TreeSettings const& settings);
  /// The upward pass, which makes the tree a source.
  void expand(Exec const& exec, ExpansionKind kind);
  /// Makes the tree a target: see weigh_cells.
  void weigh(Exec const& exec, Field const& field, double source_mass);

  /// Room for a T for each particle, until the next call or build.
  template <class T>
  T* lend() {
    return static_cast<T*>(ordering_.lend(sizeof(T) * cells_.bodies.count));
  }

  /// About how many others a particle has within `reach` times its softening.
  double softened_neighbours(Exec const& exec, double reach);

  [[nodiscard]] Cells<Real> const& cells() const { return cells_; }
  [[nodiscard]] std::vector<Span> const& levels() const { return hierarchy_.levels(); }
  [[nodiscard]] Box<double> const& bounds() const { return ordering_.bounds(); }

 private:
  Ordering ordering_;
  Hierarchy hierarchy_;
  CompactPlan compact_;
  Cells<Real> cells_;
  Buffer<Quad<Real>> particles_{"infall::gravity::particles"};
  Buffer<Real> softenings_{"infall::gravity::softenings"};
  Buffer<Quad<Real>> geometry_{"infall::gravity::geometry"};
  Buffer<Quad<Real>> moments_{"infall::gravity::moments"};
  Buffer<Quad<Real>> records_{"infall::gravity::records"};
  Buffer<double> weights_{"infall::gravity::weights"};
  ReducePlan<Sums<1>> sum_;
};

}  // namespace infall
