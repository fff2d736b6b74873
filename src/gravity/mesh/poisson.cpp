#include "gravity/mesh/poisson.hpp"

#include "core/region.hpp"

namespace infall {

template <class Real>
PotentialOffset PoissonSolver<Real>::solve(Mesh<Real> const& mesh, int order,
                                           InfluenceFunction& influence, double total_mass,
                                           Allocation& scratch) {
  Region const region("infall::mesh::poisson");
  // A particle's plane in its slab may be one off that by which it was sent there.
  constexpr int spare_planes = 1;
  int const ghosts = (mesh.points.z - fft_.space().planes.count) / 2;
  KOKKOS_EXPECTS(ranks_.size() == 1 || ghosts >= order - 1 + spare_planes)
  Real* const planes = mesh.values + mesh.index(0, 0, ghosts);

  MeshPart const& part = fft_.waves();
  Mesh<Real> const waves{{part.points.x, part.rows.count, part.points.z},
                         fft_.forward(planes, scratch)};
  double const own_potential = influence.apply(exec_, waves, part.rows.first);
  fft_.inverse(planes, scratch, spare_planes, order - 1 + spare_planes);
  return influence.offset(total_mass, ranks_.sum(own_potential));
}

template class PoissonSolver<float>;
template class PoissonSolver<double>;

}  // namespace infall
