#include <vendor_sort.hpp>

#include "core/device_choice.hpp"
#include "core/runtime.hpp"
#include "primitives/arguments.hpp"
#include "primitives/fixed_scratch.hpp"

namespace infall::primitives {

template <Number T>
struct CompactPlan<T>::State {
  int capacity;
  Exec exec;
  FixedScratch scratch{"infall::compact::scratch"};
  HostResult<int> selected{"infall::compact::selected"};

  template <class Output>
  [[nodiscard]] int checked_count(Flags keep, DeviceSpan<Output> output) const {
    require_room("the output", output.size(), keep.size());
    require_apart("the flags and the output", keep, output);
    return within_capacity(keep.size(), capacity);
  }
};

template <Number T>
CompactPlan<T>::CompactPlan(std::size_t capacity, Execution const& execution)
    : state_(new State{checked_size("the capacity", capacity), start_runtime(execution)}) {
  Exec const& exec = state_->exec;
  state_->scratch.fit(state_->capacity, [&](vendor::Scratch& query, int count) {
    vendor::Scratch other;
    vendor::flagged_indices(exec, other, nullptr, nullptr, nullptr, count);
    vendor::flagged_values(exec, query, nullptr, sizeof(T), nullptr, nullptr, nullptr, count);
    query.bytes = std::max(query.bytes, other.bytes);
  });
}

template <Number T>
CompactPlan<T>::CompactPlan(CompactPlan&&) noexcept = default;
template <Number T>
CompactPlan<T>& CompactPlan<T>::operator=(CompactPlan&&) noexcept = default;
template <Number T>
CompactPlan<T>::~CompactPlan() {
  abandon_if_runtime_stopped(state_);
}

template <Number T>
std::size_t CompactPlan<T>::compact(DeviceSpan<T const> input, DeviceSpan<T> output, Flags keep) {
  require_size("the array of flags", keep.size(), input.size());
  require_apart("the input and the output", input, output);
  int const count = state_->checked_count(keep, output);
  if (count == 0) return 0;
  enter_runtime();
  vendor::Scratch scratch = state_->scratch.get();
  vendor::flagged_values(state_->exec, scratch, keep.data(), sizeof(T), input.data(), output.data(),
                         state_->selected.place(), count);
  return state_->selected.await(state_->exec);
}

template <Number T>
std::size_t CompactPlan<T>::positions(DeviceSpan<std::int32_t> output, Flags keep) {
  int const count = state_->checked_count(keep, output);
  if (count == 0) return 0;
  enter_runtime();
  vendor::Scratch scratch = state_->scratch.get();
  vendor::flagged_indices(state_->exec, scratch, keep.data(), output.data(),
                          state_->selected.place(), count);
  return state_->selected.await(state_->exec);
}

template class CompactPlan<std::int32_t>;
template class CompactPlan<std::uint32_t>;
template class CompactPlan<std::int64_t>;
template class CompactPlan<std::uint64_t>;
template class CompactPlan<float>;
template class CompactPlan<double>;

}  // namespace infall::primitives
