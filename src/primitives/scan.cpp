#include <vendor_scan.hpp>

#include "core/device_choice.hpp"
#include "core/runtime.hpp"
#include "primitives/arguments.hpp"
#include "primitives/fixed_scratch.hpp"

namespace infall::primitives {
namespace {

void require_rows_fit(Rows const& rows, std::size_t size) {
  if (rows.pitch < rows.length) {
    throw InputError("rows of length " + std::to_string(rows.length) + " overlap at a pitch of " +
                     std::to_string(rows.pitch) + "; the pitch must be at least the length");
  }
  if (rows.count == 0 || rows.length == 0) return;
  if (rows.length > size || rows.count - 1 > (size - rows.length) / rows.pitch) {
    throw InputError(std::to_string(rows.count) + " rows of length " + std::to_string(rows.length) +
                     " and pitch " + std::to_string(rows.pitch) + " do not fit in " +
                     std::to_string(size) + " elements; give the whole array");
  }
}

template <class T>
T identity_of(Operator op) {
  if (op == Operator::min) return vendor::Least<T>::identity;
  if (op == Operator::max) return vendor::Greatest<T>::identity;
  return op == Operator::sum ? 0 : 1;
}

}  // namespace

template <Number T>
struct ScanPlan<T>::State {
  int capacity;
  ScanOptions options;
  Exec exec;
  FixedScratch scratch{"infall::scan::scratch"};
  HostResult<T> total{"infall::scan::total"};

  [[nodiscard]] vendor::ScanTask task_of(T const* input, int count) const {
    return {.type = vendor::number_type<T>,
            .options = options,
            .input = input,
            .count = static_cast<unsigned>(count)};
  }

  [[nodiscard]] vendor::ScanTask checked_task(DeviceSpan<T const> input,
                                              DeviceSpan<T> output) const {
    vendor::ScanTask task = task_of(input.data(), within_capacity(input.size(), capacity));
    require_size("the output", output.size(), input.size());
    if (input.data() != output.data()) require_apart("the input and the output", input, output);
    task.output = output.data();
    return task;
  }

  void run(vendor::ScanTask const& task) const {
    enter_runtime();
    vendor::Scratch room = scratch.get();
    if (task.count > 0) vendor::scan(exec, room, task);
  }
};

template <Number T>
ScanPlan<T>::ScanPlan(std::size_t capacity, ScanOptions const& options, Execution const& execution)
    : state_(new State{checked_size("the capacity", capacity), options, start_runtime(execution)}) {
  state_->scratch.fit(state_->capacity, [&](vendor::Scratch& query, int count) {
    vendor::scan(state_->exec, query, state_->task_of(nullptr, count));
  });
}

template <Number T>
ScanPlan<T>::ScanPlan(ScanPlan&&) noexcept = default;
template <Number T>
ScanPlan<T>& ScanPlan<T>::operator=(ScanPlan&&) noexcept = default;
template <Number T>
ScanPlan<T>::~ScanPlan() {
  abandon_if_runtime_stopped(state_);
}

template <Number T>
void ScanPlan<T>::scan(DeviceSpan<T const> input, DeviceSpan<T> output) {
  state_->run(state_->checked_task(input, output));
}

template <Number T>
void ScanPlan<T>::scan_rows(DeviceSpan<T const> input, DeviceSpan<T> output, Rows const& rows) {
  vendor::ScanTask task = state_->checked_task(input, output);
  require_rows_fit(rows, input.size());
  task.count = static_cast<unsigned>(rows.count * rows.length);
  task.row_length = static_cast<unsigned>(rows.length);
  task.row_pitch = static_cast<unsigned>(rows.pitch);
  state_->run(task);
}

template <Number T>
void ScanPlan<T>::scan_segments(DeviceSpan<T const> input, DeviceSpan<T> output, Flags heads) {
  vendor::ScanTask task = state_->checked_task(input, output);
  require_size("the array of flags", heads.size(), input.size());
  require_apart("the flags and the output", heads, output);
  task.heads = heads.data();
  state_->run(task);
}

template <Number T>
T ScanPlan<T>::reduce(DeviceSpan<T const> input) {
  vendor::ScanTask task =
      state_->task_of(input.data(), within_capacity(input.size(), state_->capacity));
  task.total = state_->total.place();
  state_->run(task);
  return task.count > 0 ? state_->total.await(state_->exec) : identity_of<T>(state_->options.op);
}

template class ScanPlan<std::int32_t>;
template class ScanPlan<std::uint32_t>;
template class ScanPlan<std::int64_t>;
template class ScanPlan<std::uint64_t>;
template class ScanPlan<float>;
template class ScanPlan<double>;

}  // namespace infall::primitives
