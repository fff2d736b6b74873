#pragma once

#include <infall/particles.hpp>
#include <optional>

#include "tree/hierarchy.hpp"

namespace infall {

/// Distances between nearest images. An open axis has an infinite period. Points must lie within
/// one period of each other.
struct Metric {
  Triple<double> period;

  [[nodiscard]] INFALL_FUNCTION double squared(Triple<double> const& a,
                                               Triple<double> const& b) const {
    Triple<double> const apart = magnitudes(a - b);
    return norm2(lower(apart, period - apart));
  }
  [[nodiscard]] INFALL_FUNCTION double least_squared(Triple<double> const& point,
                                                     Box<double> const& box) const {
    return norm2(lower(gap(point, box), period - reach(point, box)));
  }
  /// An upper bound, which is reached where boundaries are open.
  [[nodiscard]] INFALL_FUNCTION double most_squared(Triple<double> const& point,
                                                    Box<double> const& box) const {
    return norm2(lower(lower(reach(point, box), period - gap(point, box)), period * 0.5));
  }

  /// The image nearest to the origin. It is exact, and leaves an open axis as it is.
  [[nodiscard]] INFALL_FUNCTION Triple<double> nearest_image(Triple<double> const& a) const {
    return {std::remainder(a.x, period.x), std::remainder(a.y, period.y),
            std::remainder(a.z, period.z)};
  }

  INFALL_FUNCTION static Triple<double> gap(Triple<double> const& point, Box<double> const& box) {
    return upper(upper(box.low - point, point - box.high), Triple<double>{0, 0, 0});
  }
  INFALL_FUNCTION static Triple<double> reach(Triple<double> const& point, Box<double> const& box) {
    return upper(point - box.low, box.high - point);
  }
};

/// Of a periodic box, or of open space.
inline Metric metric_of(std::optional<Vector3> const& box) {
  auto const [x, y, z] = box.value_or(Vector3{HUGE_VAL, HUGE_VAL, HUGE_VAL});
  return {{x, y, z}};
}

struct NeighbourNode {
  Box<double> box;
  double mass;
  double finest;  ///< The longest side of its smallest bucket, or a lone particle's spacing.
  Span particles;
  int next;  ///< The node that follows this one's subtree in a depth-first walk, or -1.
};

/// A tree for geometric searches, as kernels see it. Particles are numbered in curve order.
struct NeighbourCells : Topology {
  int count = 0;
  Metric metric{};
  Quad<double> const* particles = nullptr;  ///< Position, wrapped into the box, and mass.
  NeighbourNode const* geometry = nullptr;

  [[nodiscard]] INFALL_FUNCTION Triple<double> position(int i) const { return xyz(particles[i]); }

  /// Goes depth first through the nodes below `top` for which, like all their ancestors, `enters`
  /// holds, and calls `visit` with each particle of such a bucket.
  template <class Enters, class Visit>
  INFALL_FUNCTION void walk(int top, Enters const& enters, Visit const& visit) const {
    int const end = geometry[top].next;
    for (int node = top; node != end;) {
      bool const is_entered = enters(node);
      if (is_entered && node >= buckets) {
        node = contents[node].first;
        continue;
      }
      if (is_entered) {
        Span const bucket = contents[node];
        for (int i = bucket.first; i < bucket.first + bucket.count; ++i) visit(i);
      }
      node = geometry[node].next;
    }
  }

  /// Calls `take(span, mass)` with runs of particles that together are those within a distance of
  /// the point, in curve order, and returns their number. A node that lies wholly inside is one
  /// run. Gives up once there are more than `most`.
  template <class Take>
  [[nodiscard]] INFALL_FUNCTION int gather(Triple<double> const& point, double squared_radius,
                                           int most, Take const& take) const {
    int taken = 0;
    auto const straddles = [&](int node) {
      NeighbourNode const& cell = geometry[node];
      if (taken > most || metric.least_squared(point, cell.box) > squared_radius) return false;
      if (metric.most_squared(point, cell.box) > squared_radius) return true;
      take(cell.particles, cell.mass);
      taken += cell.particles.count;
      return false;
    };
    walk(root(), straddles, [&](int i) {
      if (metric.squared(point, position(i)) > squared_radius) return;
      take(Span{i, 1}, particles[i].w);
      ++taken;
    });
    return taken;
  }
};

/// Particles on the device, in the solver's hierarchy, with what geometric searches need.
class NeighbourTree {
 public:
  /// Needs at least one particle. `box` makes the space periodic. Throws InputError for bad values,
  /// and for lengths whose cubes a double cannot hold.
  NeighbourTree(Exec const& exec, Particles const& particles, std::optional<Vector3> const& box);
  /// Likewise, from sound values on the device.
  NeighbourTree(Exec const& exec, Bodies const& bodies, std::optional<Vector3> const& box);

  [[nodiscard]] NeighbourCells const& cells() const { return cells_; }
  [[nodiscard]] Box<double> const& bounds() const { return ordering_.bounds(); }

 private:
  void build(Exec const& exec, Bodies const& given, std::optional<Vector3> const& box);

  Ordering ordering_;
  Hierarchy hierarchy_;
  NeighbourCells cells_;
  Buffer<Quad<double>> particles_{"infall::neighbours::particles"};
  Buffer<NeighbourNode> geometry_{"infall::neighbours::nodes"};
};

}  // namespace infall
