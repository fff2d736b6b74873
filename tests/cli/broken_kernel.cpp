// Takes the place of gravity/direct/direct.cpp. It gives every particle the same field.

#include "gravity/walk/walk.hpp"

namespace infall {

template <class Real>
void direct_field(Exec const& exec, Walk<Real> const& walk, Quad<Real>* fields) {
  for_each_index(
      "infall::gravity::direct_sum", exec, walk.targets.bodies.count,
      KOKKOS_LAMBDA(int row) { fields[row] = {0, 0, 0, 1}; });
}

template void direct_field(Exec const&, Walk<float> const&, Quad<float>*);
template void direct_field(Exec const&, Walk<double> const&, Quad<double>*);

}  // namespace infall
