#include "core/arrays/arrays.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <infall/error.hpp>

namespace infall {
namespace {

template <class Void>
void check_layout(char const* name, BasicArray<Void> const& array, std::size_t rows,
                  std::size_t columns) {
  if (array.rows == 0 && rows == 0) return;
  if (array.rows != rows || array.columns != columns) {
    throw InputError(fmt::format("the {} are {} x {} numbers, but must be {} x {}", name,
                                 array.rows, array.columns, rows, columns));
  }
  if (array.data == nullptr) throw InputError(fmt::format("the {} have a null pointer", name));
  if (reinterpret_cast<std::uintptr_t>(array.data) % value_bytes(array) != 0) {
    throw InputError(fmt::format("the {} are not aligned in memory; pass a copy", name));
  }
}

/// Whether a step along a row can be undone by steps down the columns.
bool overlaps_itself(OutputArray const& array) {
  std::size_t const row_step = std::abs(array.row_stride);
  if (row_step == 0 && array.rows > 1) return true;
  for (std::size_t column = 1; column < array.columns; ++column) {
    std::size_t const offset = column * std::abs(array.column_stride);
    if (offset == 0) return true;
    if (row_step > 0 && offset % row_step == 0 && offset / row_step < array.rows) return true;
  }
  return false;
}

}  // namespace

void check_array(char const* name, InputArray const& array, std::size_t rows, std::size_t columns) {
  check_layout(name, array, rows, columns);
}

void check_array(char const* name, OutputArray const& array, std::size_t rows,
                 std::size_t columns) {
  if (!is_given(array)) return;
  check_layout(name, array, rows, columns);
  if (rows == 0 || !overlaps_itself(array)) return;
  throw InputError(fmt::format("the strides {} and {} of the {} make their elements overlap",
                               array.row_stride, array.column_stride, name));
}

}  // namespace infall
