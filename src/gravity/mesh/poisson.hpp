#pragma once

#include <vendor_fft.hpp>

#include "core/ranks/transit.hpp"
#include "gravity/mesh/influence.hpp"

namespace infall {

/// Turns the masses on a mesh into the smooth part of their potential, by Fourier transforms.
///
/// Several ranks each transform their own planes, and then trade them for a share of the rows along
/// y, in which they have whole columns along z.
template <class Real>
class PoissonSolver {
 public:
  PoissonSolver(Exec const& exec, Communicator const& ranks, Triple<int> const& points)
      : exec_(exec), ranks_(ranks), points_(points), transit_(ranks) {}

  /// Collective. On several ranks, `mesh` is that of a Slab, and gets the potential in the planes
  /// that a window of this `order` reaches from its own. The contents of `scratch` are lost.
  PotentialOffset solve(Mesh<Real> const& mesh, int order, InfluenceFunction& influence,
                        double total_mass, Allocation& scratch);

 private:
  struct Transform {
    vendor::FftAxes axes;
    int planes;
    std::unique_ptr<vendor::RealFft> plan;
  };

  vendor::RealFft& transform_of(vendor::FftAxes axes, Triple<int> const& points,
                                Allocation& scratch);
  void planes_to_columns(Mesh<Real> const& planes, Mesh<Real> const& columns);
  void columns_to_planes(Mesh<Real> const& columns, Mesh<Real> const& planes);

  Exec exec_;
  Communicator ranks_;
  Triple<int> points_;
  std::vector<Transform> transforms_;
  Transit transit_;
  Buffer<Real> columns_{"infall::mesh::columns"};
};

}  // namespace infall
