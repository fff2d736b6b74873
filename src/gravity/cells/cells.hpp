#pragma once

#include <optional>
#include <utility>

#include "core/bodies.hpp"
#include "gravity/field.hpp"
#include "tree/hierarchy.hpp"

namespace infall {

/// Radii are at least this, in the solver's units, so that they can scale expansions.
template <class Real>
inline constexpr Real least_radius = sizeof(Real) == 4 ? 1e-12 : 1e-90;

/// What a node's particles are like, as far as the acceptance test needs. It is stored as a quad.
template <class V>
struct Interior {
  V least_softening;
  V most_softening;
  V spread;  ///< <r^4>^(1/4) over the mass, about the origin.
  V closed;  ///< 1 if the node came from another rank or image without its contents, and else 0.

  INFALL_FUNCTION static Interior from(Quad<V> const& quad) {
    return {quad.x, quad.y, quad.z, quad.w};
  }
  [[nodiscard]] INFALL_FUNCTION Quad<V> quad() const {
    return {least_softening, most_softening, spread, closed};
  }
};

/// A tree with its geometry and moments, as kernels see it, in the solver's units.
///
/// A node's origin is its centre of mass, held as the sum of two Reals. Everything else about the
/// node, and each particle of a bucket, is an offset from that origin, so that floats resolve the
/// node's own size wherever it lies. As a source a node expands about its origin, and as a target
/// about the centre of its box.
template <class Real>
struct Cells : Topology {
  Bodies bodies;
  Units units;

  Quad<Real>* particles = nullptr;  ///< Offset and mass, in curve order.
  Real* softenings = nullptr;       ///< In curve order. Null when all are equal.

  // Five quads a node, which each load as one. The first four are a vector and the number named.
  Quad<Real>* origin = nullptr;    ///< Its leading part, and `source_radius`.
  Quad<Real>* residual = nullptr;  ///< Its trailing part, and `mass`.
  Quad<Real>* centre = nullptr;    ///< That of the box, and `target_radius`.
  Quad<Real>* half = nullptr;      ///< Half the box's sides, and `reference_acceleration`.
  Quad<Real>* interiors = nullptr;

  /// Quad k of a node is at [k * nodes + node], so that siblings load together.
  Quad<Real>* moments = nullptr;
  /// `record_quads` quads for each node, as in multipole.hpp.
  Quad<Real>* records = nullptr;
  int moment_quads = 0;
  int record_quads = 0;

  static constexpr int geometry_quads = 5;
  /// Lays the geometry out in room for `geometry_quads` quads a node.
  void place_geometry(Quad<Real>* room) {
    for (Quad<Real>** array : {&origin, &residual, &centre, &half, &interiors}) {
      *array = std::exchange(room, room + nodes);
    }
  }

  /// About the origin, it holds all the mass.
  [[nodiscard]] INFALL_FUNCTION Real source_radius(int node) const { return origin[node].w; }
  [[nodiscard]] INFALL_FUNCTION Real mass(int node) const { return residual[node].w; }
  /// About the centre, it holds all the particles.
  [[nodiscard]] INFALL_FUNCTION Real target_radius(int node) const { return centre[node].w; }
  /// What an error in the node's field counts against. weights.cpp sets it.
  [[nodiscard]] INFALL_FUNCTION Real& reference_acceleration(int node) const {
    return half[node].w;
  }
  [[nodiscard]] INFALL_FUNCTION Interior<Real> interior(int node) const {
    return Interior<Real>::from(interiors[node]);
  }

  /// From one node's origin to another's.
  [[nodiscard]] INFALL_FUNCTION Triple<Real> separation(int from, int to) const {
    return (xyz(origin[to]) - xyz(origin[from])) + (xyz(residual[to]) - xyz(residual[from]));
  }
};

/// Measuring the same nodes again, which keeps their softenings and the accelerations that errors
/// count against.
struct Refit {
  /// If not null, `bucket_flags` gets whether each bucket holds a flagged row. The gather has the
  /// rows at hand, and waits on memory anyway.
  std::uint8_t const* row_flags;
  std::uint8_t* bucket_flags;
};

/// Fills in the particles and the geometry, from the buckets up.
template <class Real>
void measure_cells(Exec const& exec, Cells<Real> const& cells, std::vector<Span> const& levels,
                   std::optional<Refit> const& refit);

}  // namespace infall
