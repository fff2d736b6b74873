#pragma once

#include <optional>

#include "core/ranks/communicator.hpp"
#include "gravity/cells/cells.hpp"
#include "gravity/cells/selection.hpp"
#include "gravity/expansion/orders.hpp"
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
  /// The cube that was divided between ranks.
  std::optional<Box<double>> frame{};
};

/// Moments and records, laid out as Cells has them.
template <class Real>
struct MomentTables {
  Quad<Real>* moments;
  Quad<Real>* records;
  int moment_quads;
  int record_quads;
};

/// Owns all that Cells points to. Without particles it has no nodes and no levels.
template <class Real>
class Tree {
 public:
  /// Sorts the particles and measures the nodes. The trees of all `ranks` get the same units.
  void build(Exec const& exec, Bodies const& bodies, TreeSettings const& settings,
             Communicator const& ranks = {});
  /// Measures the same nodes again, after their particles have moved, and does what `select` does.
  Selection refit(Exec const& exec, Bodies const& bodies, std::uint8_t const* row_flags);
  /// The upward pass, which makes the tree a source.
  void expand(Exec const& exec, ExpansionKind kind);
  /// Has the cells point at other moments, until a second call puts their own back.
  void swap_moments(MomentTables<Real>& other) {
    std::swap(cells_.moments, other.moments);
    std::swap(cells_.records, other.records);
    std::swap(cells_.moment_quads, other.moment_quads);
    std::swap(cells_.record_quads, other.record_quads);
  }
  /// Makes the tree a target: see weigh_cells.
  void weigh(Exec const& exec, Field const& field, ErrorScale const& error_scale);
  /// Finds the nodes that hold a flagged input row. Valid until the next call or build.
  Selection select(Exec const& exec, std::uint8_t const* row_flags) {
    return select_from(exec, row_flags, 0);
  }

  /// Room for a T for each particle, until the next call or build.
  template <class T>
  T* lend() {
    return static_cast<T*>(ordering_.lend(sizeof(T) * cells_.bodies.count));
  }

  /// About how many others the particles have, in all, within `reach` times their softening.
  double softened_pairs(Exec const& exec, double reach);

  [[nodiscard]] Cells<Real> const& cells() const { return cells_; }
  [[nodiscard]] std::vector<Span> const& levels() const { return levels_; }
  /// Of all ranks' particles.
  [[nodiscard]] Box<double> const& bounds() const { return bounds_; }

 private:
  /// The levels below `level` have their flags.
  Selection select_from(Exec const& exec, std::uint8_t const* row_flags, std::size_t level);

  Ordering ordering_;
  Hierarchy hierarchy_;
  IndexList compact_;
  Cells<Real> cells_;
  std::vector<Span> levels_;
  Box<double> bounds_{};
  Buffer<std::uint8_t> node_flags_{"infall::gravity::node_flags"};
  Buffer<Quad<Real>> particles_{"infall::gravity::particles"};
  Buffer<Real> softenings_{"infall::gravity::softenings"};
  Buffer<Quad<Real>> geometry_{"infall::gravity::geometry"};
  Buffer<Quad<Real>> moments_{"infall::gravity::moments"};
  Buffer<Quad<Real>> records_{"infall::gravity::records"};
  Buffer<double> weights_{"infall::gravity::weights"};
  ReducePlan<Sums<1>> sum_;
};

}  // namespace infall
