#pragma once

#include "core/arrays/arrays.hpp"
#include "core/buffer.hpp"

namespace infall {

/// Lets kernels use one of the caller's arrays: in place if it is on the device, and otherwise
/// through a copy. `name` is a plural, for messages.
class ArrayStage {
 public:
  explicit ArrayStage(char const* name) : name_(name) {}

  /// Checks the shape, and returns what kernels can read until the next call.
  InputArray read(Exec const& exec, InputArray const& array, std::size_t rows, std::size_t columns);
  /// Likewise for writing...
  OutputArray open(OutputArray const& array, std::size_t rows, std::size_t columns);
  /// ...after which this fills the caller's array, if that is not the same.
  void close(Exec const& exec, OutputArray const& array) const;

 private:
  template <class Void>
  BasicArray<Void> stand_in(BasicArray<Void> const& array);

  char const* name_;
  Allocation copy_{"infall::arrays::stage"};
};

}  // namespace infall
