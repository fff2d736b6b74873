#include "python/arrays.hpp"

#include <new>

#include "core/device_choice.hpp"
#include "core/device_memory.hpp"
#include "core/device_wait.hpp"

namespace infall::python {
namespace {

bool is_on_gpu(int device_type) {
  return device_type == nb::device::cuda::value || device_type == nb::device::rocm::value ||
         device_type == nb::device::cuda_managed::value;
}

template <class Described, class Array>
Described table_of(Array const& given) {
  bool const is_single = given.dtype() == nb::dtype<float>();
  if ((!is_single && given.dtype() != nb::dtype<double>()) || given.ndim() < 1 ||
      given.ndim() > 2) {
    throw nb::type_error("an array must be a column or table of float32 or float64");
  }
  Described array;
  array.data = given.data();
  array.type = is_single ? ValueType::float32 : ValueType::float64;
  array.rows = given.shape(0);
  array.columns = given.ndim() == 2 ? given.shape(1) : 1;
  array.row_stride = given.stride(0);
  if (given.ndim() == 2) array.column_stride = given.stride(1);
  if (is_on_gpu(given.device_type())) array.location = Location::device;
  return array;
}

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  // JAX copies what is aligned less.
  static constexpr std::align_val_t alignment{256};
  return {operator new(bytes, alignment), [](void* memory) { operator delete(memory, alignment); }};
}

/// Memory for a result, which another library takes over. Of one dimension if it has one column.
nb::ndarray<nb::array_api> new_tensor(std::size_t rows, std::size_t columns, int bits,
                                      int device_type, int device_number) {
  std::size_t const bytes = rows * columns * bits / 8;
  auto memory = std::make_unique<std::shared_ptr<void>>(in_library([&] {
    return is_on_gpu(device_type) ? allocate_on_device(bytes) : allocate_on_host(bytes);
  }));
  void* const data = memory->get();
  nb::capsule const owner(
      memory.get(), [](void* held) noexcept { delete static_cast<std::shared_ptr<void>*>(held); });
  std::ignore = memory.release();
  std::size_t const shape[] = {rows, columns};
  return {data,        columns == 1 ? 1U : 2U,
          shape,       owner,
          nullptr,     bits == 32 ? nb::dtype<float>() : nb::dtype<double>(),
          device_type, device_number};
}

}  // namespace

InputArray input_array(LentArray const& array) {
  return array ? table_of<InputArray>(*array) : InputArray{};
}

OutputArray output_array(ResultArray const& array) { return table_of<OutputArray>(array); }

void bind_arrays(nb::module_& core) {
  core.def("new_tensor", new_tensor);
  core.def("wait_for_device", [] { in_library(wait_for_device); });
  core.def("start_on_gpu", [](int number) { in_library([&] { start_runtime_on(number); }); });
}

}  // namespace infall::python
