#pragma once

#include "gravity/mesh/influence.hpp"
#include "primitives/fourier/mesh_fft.hpp"

namespace infall {

/// Turns the masses on a mesh into the smooth part of their potential, by Fourier transforms.
template <class Real>
class PoissonSolver {
 public:
  PoissonSolver(Exec const& exec, Communicator const& ranks, Triple<int> const& points)
      : exec_(exec), ranks_(ranks), fft_(exec, ranks, points) {}

  /// Collective. On several ranks, `mesh` is that of a Slab, and gets the potential in the planes
  /// that a window of this `order` reaches from its own. The contents of `scratch` are lost.
  PotentialOffset solve(Mesh<Real> const& mesh, int order, InfluenceFunction& influence,
                        double total_mass, Allocation& scratch);

 private:
  Exec exec_;
  Communicator ranks_;
  MeshFft<Real> fft_;
};

}  // namespace infall
