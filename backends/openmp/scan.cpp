#include <blocks.hpp>
#include <utility>
#include <vendor_scan.hpp>

namespace infall::vendor {
namespace {

/// From the count alone, so that the bits of a sum do not depend on the number of threads.
int scan_block_count(unsigned count) { return static_cast<int>(count / 4096 + 1); }

// Totals each block, scans the totals, and then scans each block from what precedes it.
template <class Op, bool Segmented>
void scan_blocks(Exec const& exec, void* scratch, ScanTask const& shared_task) {
  using T = typename Op::Value;
  using S = Stretch<Op, Segmented>;
  Blocks const blocks(exec, static_cast<int>(shared_task.count),
                      scan_block_count(shared_task.count));
  auto* const totals = static_cast<S*>(scratch);
  auto const* const input = static_cast<T const*>(shared_task.input);
  auto* const output = static_cast<T*>(shared_task.output);

  blocks.for_each("infall::scan::total", [&](int block, int begin, int end) {
    ScanTask const task = shared_task;
    S total = S::none();
    for (int step = begin; step < end; ++step) {
      ScanTask::Place const place = task.locate<Segmented>(step);
      total = total.then({input[place.index], place.restarts});
    }
    totals[block] = total;
  });
  S total = S::none();
  for (int block = 0; block < blocks.blocks; ++block) {
    S const own = std::exchange(totals[block], total);
    total = total.then(own);
  }
  if (shared_task.total != nullptr) *static_cast<T*>(shared_task.total) = total.value;
  if (output == nullptr) return;

  blocks.for_each("infall::scan::emit", [&](int block, int begin, int end) {
    ScanTask const task = shared_task;
    // Kept apart, since small terms added one by one to a large sum would be rounded away.
    S const before = totals[block];
    S within = S::none();
    for (int step = begin; step < end; ++step) {
      ScanTask::Place const place = task.locate<Segmented>(step);
      T const local = within.advance({input[place.index], place.restarts}, task.options.exclusive);
      output[place.index] = before.then({local, within.restarts}).value;
    }
  });
}

}  // namespace

void scan(Exec const& exec, Scratch& scratch, ScanTask const& task) {
  if (scratch.data == nullptr) {
    scratch.bytes = sizeof(Stretch<Sum<double>, true>) * scan_block_count(task.count);
    return;
  }
  with_operator(task.type, task.options.op, [&](auto op) {
    using Op = decltype(op);
    auto const run = task.is_segmented() ? scan_blocks<Op, true> : scan_blocks<Op, false>;
    run(exec, scratch.data, task);
  });
}

}  // namespace infall::vendor
