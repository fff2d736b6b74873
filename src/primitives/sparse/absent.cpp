// Takes the place of product.cpp in a build without Kokkos Kernels.

#include <infall/error.hpp>

#include "primitives/sparse/product.hpp"

namespace infall {

bool has_sparse_products() { return false; }

template <class T>
void sparse_product(SparseRows<T> const& /*matrix*/, T const* /*x*/, T* /*y*/, T /*alpha*/,
                    T /*beta*/) {
  throw Error(
      "densities, groups and sparse products need Kokkos Kernels; build Infall with "
      "INFALL_KOKKOS_KERNELS=ON");
}

template void sparse_product(SparseRows<float> const&, float const*, float*, float, float);
template void sparse_product(SparseRows<double> const&, double const*, double*, double, double);

}  // namespace infall
