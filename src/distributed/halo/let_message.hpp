#pragma once

// A locally essential tree (LET) is the part of a rank's tree that some other targets might open. A
// message holds several, in one block of device memory. Its nodes are in breadth-first order: the
// roots, the other nodes above the buckets, and the buckets. Particles travel as they were given,
// so that the receiver can still sum a close pair in double.

#include "gravity/cells/cells.hpp"

namespace infall {

/// A GPU's threads share a node's quads and particles, so that they read and write side by side.
inline constexpr int threads_per_node = device_is_host ? 1 : 8;

struct LetShape {
  int roots = 0;
  int uppers = 0;  ///< With the roots.
  int buckets = 0;
  int particles = 0;

  [[nodiscard]] INFALL_FUNCTION int nodes() const { return uppers + buckets; }
};

struct alignas(16) NodeLinks {
  Span contents;    ///< Within the LET message. Empty if the node is closed.
  int image;        ///< Which periodic image of the node is meant.
  int padding = 0;  ///< So that no byte is sent unwritten.
};

/// What is the same for all LET messages of one exchange.
template <class Real>
struct LetFormat {
  int node_quads;
  bool is_narrow;
  bool has_softenings;

  explicit LetFormat(Cells<Real> const& cells)
      : node_quads(Cells<Real>::geometry_quads + cells.moment_quads + cells.record_quads),
        is_narrow(cells.bodies.position_mass.narrow != nullptr),
        has_softenings(cells.bodies.softenings_differ()) {}

  [[nodiscard]] std::size_t body_bytes() const {
    return is_narrow ? sizeof(Quad<float>) : sizeof(Quad<double>);
  }
  [[nodiscard]] std::size_t bytes(LetShape shape) const {
    std::size_t const particles = shape.particles;
    return shape.nodes() * (node_quads * sizeof(Quad<Real>) + sizeof(NodeLinks)) +
           particles * body_bytes() + (has_softenings ? (particles + 1) / 2 * 16 : 0);
  }
};

template <class Real>
struct LetMessage {
  LetShape shape;
  int node_quads;
  /// For each node: origin, residual, centre, half and interior, then its moments and its record.
  Quad<Real>* quads;
  NodeLinks* links;
  Quad<float>* narrow;  ///< One of these two is set.
  Quad<double>* wide;
  double* softenings;

  LetMessage() = default;
  LetMessage(LetFormat<Real> const& format, LetShape own_shape, char const* memory)
      : shape(own_shape), node_quads(format.node_quads) {
    // Messages that have arrived are only read.
    char* next = const_cast<char*>(memory);
    auto const take = [&](std::size_t bytes) -> void* { return std::exchange(next, next + bytes); };
    std::size_t const nodes = shape.nodes();
    quads = static_cast<Quad<Real>*>(take(nodes * node_quads * sizeof(Quad<Real>)));
    links = static_cast<NodeLinks*>(take(nodes * sizeof(NodeLinks)));
    void* const bodies = take(shape.particles * format.body_bytes());
    narrow = format.is_narrow ? static_cast<Quad<float>*>(bodies) : nullptr;
    wide = format.is_narrow ? nullptr : static_cast<Quad<double>*>(bodies);
    softenings = format.has_softenings ? static_cast<double*>(take(0)) : nullptr;
  }

  [[nodiscard]] INFALL_FUNCTION Quad<Real>& quad(int place, int k) const {
    return quads[std::ptrdiff_t{place} * node_quads + k];
  }

  /// Where `cells` keep the k-th of a node's quads.
  INFALL_FUNCTION static Quad<Real>& quad_in(Cells<Real> const& cells, int node, int k) {
    std::ptrdiff_t const nodes = cells.nodes;
    int const moment = k - Cells<Real>::geometry_quads;
    if (moment < 0) return cells.origin[k * nodes + node];
    if (moment < cells.moment_quads) return cells.moments[moment * nodes + node];
    return cells.records[std::ptrdiff_t{node} * cells.record_quads + moment - cells.moment_quads];
  }

  /// The share of one of the node's `threads_per_node`.
  INFALL_FUNCTION void put(int place, Cells<Real> const& cells, int node, NodeLinks link,
                           int thread) const {
    for (int k = thread; k < node_quads; k += threads_per_node) {
      quad(place, k) = quad_in(cells, node, k);
    }
    if (thread == 0) links[place] = link;
  }
};

}  // namespace infall
