#pragma once

namespace infall {

/// A matrix of compressed rows, in device memory that it does not own.
template <class T>
struct SparseRows {
  int row_count;
  int column_count;
  int entry_count;
  int* row_starts;  ///< And then the number of entries.
  int* columns;
  T* values;
};

/// False in a build without Kokkos Kernels, where `sparse_product` throws.
bool has_sparse_products();

/// Enqueues y = alpha A x + beta y on the default execution space. T is float or double.
template <class T>
void sparse_product(SparseRows<T> const& matrix, T const* x, T* y, T alpha, T beta);

}  // namespace infall
