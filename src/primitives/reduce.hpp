#pragma once

#include <reduce_stage.hpp>

#include "core/buffer.hpp"
#include "core/mailbox.hpp"
#include "core/parallel.hpp"

namespace infall {

/// Combines values in an order fixed by their number alone, so that the bits of a sum depend on
/// neither the thread count nor timing. `Value::include(other)` combines two.
template <class Value>
class ReducePlan {
 public:
  /// Combines `element(i)` for i in [0, count), where count > 0. Waits for the device.
  template <class Element>
  Value reduce(char const* label, Exec const& exec, int count, Element const& element) {
    Value* const last = mailbox<Value>(reduction::host_share);
    int parts = reduction::parts_of(count);
    Value* partial = parts > reduction::host_share
                         ? partials_.reserve_with_headroom(2 * std::size_t{1} * parts)
                         : last;
    reduction::enqueue_stage(label, exec, count, element, partial);
    while (partial != last) {
      int const fewer = reduction::parts_of(parts);
      Value* const next = fewer > reduction::host_share ? partial + parts : last;
      reduction::enqueue_stage(label, exec, parts, Stored{partial}, next);
      parts = fewer;
      partial = next;
    }
    fence(exec);
    Value total = last[0];
    for (int part = 1; part < parts; ++part) total.include(last[part]);
    return total;
  }

  struct Stored {
    Value const* values;
    INFALL_FUNCTION Value operator()(int i) const { return values[i]; }
  };

 private:
  Buffer<Value> partials_{"infall::reduce::partials"};
};

/// `Count` running sums, for a ReducePlan.
template <int Count>
struct Sums {
  double values[Count];

  INFALL_FUNCTION void include(Sums const& other) {
    for (int k = 0; k < Count; ++k) values[k] += other.values[k];
  }
};

}  // namespace infall
