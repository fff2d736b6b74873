// The one use of Kokkos Kernels.

#include "primitives/sparse/product.hpp"

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>  // In version 3.4, only after the matrix.
#include <kokkos_compat.hpp>

namespace infall {

bool has_sparse_products() { return true; }

template <class T>
void sparse_product(SparseRows<T> const& matrix, T const* x, T* y, T alpha, T beta) {
  using Device = Kokkos::Device<Exec, Exec::memory_space>;
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  using Matrix = KokkosSparse::CrsMatrix<T, int, Device, void, int>;
  Matrix const rows("infall::sparse", matrix.row_count, matrix.column_count, matrix.entry_count,
                    typename Matrix::values_type(matrix.values, matrix.entry_count),
                    typename Matrix::row_map_type(matrix.row_starts, matrix.row_count + 1),
                    typename Matrix::index_type(matrix.columns, matrix.entry_count));
  KokkosSparse::spmv("N", alpha, rows,
                     Kokkos::View<T const*, Device, Unmanaged>(x, matrix.column_count), beta,
                     Kokkos::View<T*, Device, Unmanaged>(y, matrix.row_count));
}

template void sparse_product(SparseRows<float> const&, float const*, float*, float, float);
template void sparse_product(SparseRows<double> const&, double const*, double*, double, double);

}  // namespace infall
