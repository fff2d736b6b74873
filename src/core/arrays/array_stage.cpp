#include "core/arrays/array_stage.hpp"

#include <infall/error.hpp>
#include <interop.hpp>
#include <string>

namespace infall {
namespace {

/// Whether the elements are just those from `data` on, by rows or by columns.
template <class Void>
bool is_dense(BasicArray<Void> const& array) {
  if (array.row_stride == 1)
    return array.columns == 1 || array.column_stride == static_cast<std::ptrdiff_t>(array.rows);
  return array.column_stride == 1 && array.row_stride == static_cast<std::ptrdiff_t>(array.columns);
}

template <class Void>
bool needs_stage(BasicArray<Void> const& array) {
  return array.rows > 0 && array.location == Location::host;
}

}  // namespace

/// A dense array crosses as it is, and any other as rows of doubles.
template <class Void>
BasicArray<Void> ArrayStage::stand_in(BasicArray<Void> const& array) {
  if (!needs_stage(array)) {
    if (array.rows == 0 || vendor::is_reachable(array.data)) return array;
    throw InputError(std::string("the ") + name_ + " are said to be on the device, but are not " +
                     "in the memory of GPU " + std::to_string(vendor::kokkos_device()) +
                     ", which Infall uses; move them there, or to the host");
  }
  BasicArray<Void> copy = array;
  if (!is_dense(array)) {
    copy.type = ValueType::float64;
    copy.row_stride = static_cast<std::ptrdiff_t>(array.columns);
    copy.column_stride = 1;
  }
  copy.data = copy_.reserve(copy.rows * copy.columns * value_bytes(copy));
  copy.location = Location::device;
  return copy;
}

InputArray ArrayStage::read(Exec const& exec, InputArray const& array, std::size_t rows,
                            std::size_t columns) {
  check_array(name_, array, rows, columns);
  InputArray const readable = stand_in(array);
  if (!needs_stage(array)) return readable;
  if (is_dense(array)) {
    copy_to_device(exec, copy_.data(), array.data, rows * columns * value_bytes(array));
  } else {
    upload_each(exec, static_cast<double*>(copy_.data()), rows * columns,
                [&](std::size_t k) { return element_of(array, k / columns, k % columns); });
  }
  return readable;
}

OutputArray ArrayStage::open(OutputArray const& array, std::size_t rows, std::size_t columns) {
  check_array(name_, array, rows, columns);
  return stand_in(array);
}

void ArrayStage::close(Exec const& exec, OutputArray const& array) const {
  if (!needs_stage(array)) return;
  std::size_t const count = array.rows * array.columns;
  if (is_dense(array))
    return copy_to_host(exec, array.data, copy_.data(), count * value_bytes(array));
  download_each(exec, static_cast<double const*>(copy_.data()), count,
                [&](std::size_t k, double value) {
                  set_element(array, k / array.columns, k % array.columns, value);
                });
}

}  // namespace infall
