#pragma once

// A locally essential tree (LET) is the part of a rank's tree that some other targets might open. A
// message holds several, in one block of device memory. Its nodes are in breadth-first order: the
// roots, the other nodes above the buckets, and the buckets. Particles travel as they were given,
// so that the receiver can still sum a close pair in double.

#include "gravity/cells/cells.hpp"

namespace infall {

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

  /// Calls `action(quad in the LET message, quad in the cells)` for all of one node.
  template <class Action>
  INFALL_FUNCTION void for_each_quad(int place, Cells<Real> const& cells, int node,
                                     Action const& action) const {
    Quad<Real>* own = quads + std::ptrdiff_t{place} * node_quads;
    std::ptrdiff_t const nodes = cells.nodes;
    for (int k = 0; k < Cells<Real>::geometry_quads; ++k)
      action(*own++, cells.origin[k * nodes + node]);
    for (int k = 0; k < cells.moment_quads; ++k) action(*own++, cells.moments[k * nodes + node]);
    Quad<Real>* const record = cells.records + std::ptrdiff_t{node} * cells.record_quads;
    for (int k = 0; k < cells.record_quads; ++k) action(*own++, record[k]);
  }

  INFALL_FUNCTION void put(int place, Cells<Real> const& cells, int node, NodeLinks link) const {
    for_each_quad(place, cells, node,
                  [](Quad<Real>& packed, Quad<Real> const& own) { packed = own; });
    links[place] = link;
  }
};

}  // namespace infall
