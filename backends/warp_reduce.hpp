#pragma once

// A stage of a reduction on a GPU, with a warp for each part. openmp/reduce_stage.hpp has the same
// interface.

#include <cstring>
#include <warp_lanes.hpp>

namespace infall::reduction {

/// The host combines the parts once they are as few as this.
inline constexpr int host_share = 64;

/// A few elements for each lane, until there are enough warps to fill a large GPU.
inline int parts_of(int count) { return std::min((count - 1) / (4 * lanes::width) + 1, 4096); }

template <class Value, class Element>
struct Stage {
  struct Scratch {};
  static constexpr int registers = tuning::registers::most;

  Element element;
  int count;
  int parts;
  Value* partial;

  INFALL_FUNCTION void operator()(int part, Scratch& /*scratch*/) const {
    int const lane = lanes::index();
    int const filled = min(count - part * lanes::width, int{lanes::width});
    Value value{};
    if (lane < filled) {
      int const first = part * lanes::width + lane;
      int const stride = parts * lanes::width;
      int const steps = (count - 1 - first) / stride + 1;
      value = element(first);
      for (int step = 1; step < steps; ++step) value.include(element(first + step * stride));
    }
    for (int distance = 1; distance < lanes::width; distance *= 2) {
      Value const other = of_lane(value, lane ^ distance);
      if ((lane ^ distance) < filled) value.include(other);
    }
    if (lane == 0) partial[part] = value;
  }

  INFALL_FUNCTION static Value of_lane(Value value, int lane) {
    int words[(sizeof(Value) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (int& word : words) word = intrinsics::shuffle(word, lane);
    memcpy(&value, words, sizeof value);
    return value;
  }
};

/// Combines `element(i)` for i in [0, count) into `parts_of(count)` values.
template <class Value, class Element>
void enqueue_stage(char const* label, Exec const& exec, int count, Element const& element,
                   Value* partial) {
  int const parts = parts_of(count);
  lanes::for_each_group(label, exec, parts, Stage<Value, Element>{element, count, parts, partial});
}

}  // namespace infall::reduction
