#pragma once

#include <infall/arrays.hpp>

#include "python/convert.hpp"

namespace infall::python {

/// A NumPy array, a DLPack capsule or a new tensor, on the host or the GPU. None is left out.
using LentArray = std::optional<nb::ndarray<nb::ro>>;
using ResultArray = nb::ndarray<>;

/// These describe the array where it lies, so it must outlive their result.
InputArray input_array(LentArray const& array);
OutputArray output_array(ResultArray const& array);

}  // namespace infall::python
