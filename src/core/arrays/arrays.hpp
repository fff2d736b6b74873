#pragma once

// The caller's arrays. The constexpr functions serve kernels too.

#include <infall/arrays.hpp>

namespace infall {

template <class Void>
constexpr bool is_given(BasicArray<Void> const& array) {
  return array.data != nullptr || array.rows > 0;
}

template <class Void>
constexpr std::size_t value_bytes(BasicArray<Void> const& array) {
  return array.type == ValueType::float32 ? sizeof(float) : sizeof(double);
}

template <class Void>
constexpr double element_of(BasicArray<Void> const& array, std::ptrdiff_t row,
                            std::ptrdiff_t column = 0) {
  std::ptrdiff_t const offset = row * array.row_stride + column * array.column_stride;
  if (array.type == ValueType::float32) return static_cast<float const*>(array.data)[offset];
  return static_cast<double const*>(array.data)[offset];
}

template <class Void>
constexpr void set_element(BasicArray<Void> const& array, std::ptrdiff_t row, std::ptrdiff_t column,
                           double value) {
  std::ptrdiff_t const offset = row * array.row_stride + column * array.column_stride;
  if (array.type == ValueType::float32) {
    static_cast<float*>(array.data)[offset] = static_cast<float>(value);
  } else {
    static_cast<double*>(array.data)[offset] = value;
  }
}

/// Throws InputError unless the array has this shape and a usable pointer. `name` is a plural.
void check_array(char const* name, InputArray const& array, std::size_t rows, std::size_t columns);
/// Likewise, and refuses elements that overlap. An output may always be left out.
void check_array(char const* name, OutputArray const& array, std::size_t rows, std::size_t columns);

}  // namespace infall
