#include "core/runtime.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <infall/error.hpp>
#include <infall/solver.hpp>
#include <interop.hpp>
#include <vendor.hpp>

#include "core/buffer.hpp"
#include "core/device_choice.hpp"
#include "core/device_memory.hpp"
#include "core/ranks/launcher.hpp"

namespace infall {
namespace {

std::atomic<bool> has_seen_kokkos{false};

/// Kokkos would abort on a GPU that cannot run this build, and say nothing of one that it ill
/// suits.
void check_fit(int device) {
  vendor::Fit const fit = vendor::fit_of(device);
  if (fit.found == fit.built_for) return;
  std::string const mismatch =
      "this build is for " + fit.built_for + ", but the GPU is " + fit.found;
  std::string const remedy = "; build with -DINFALL_GPU_ARCH=" + fit.found;
  if (!fit.can_run) throw Error(mismatch + remedy);
  if (launched_rank_on_node() > 0) return;
  std::fprintf(stderr, "infall: %s, so it may start and run slowly%s\n", mismatch.c_str(),
               remedy.c_str());
}

}  // namespace

int visible_devices() { return vendor::obstacle().empty() ? vendor::device_count() : 0; }

bool has_runtime_stopped() {
  return !Kokkos::is_initialized() && (has_seen_kokkos || is_kokkos_finalized());
}

void enter_runtime() {
  if (Kokkos::is_initialized()) {
    has_seen_kokkos = true;
    vendor::admit_thread();
  } else if (has_runtime_stopped()) {
    throw Error("Kokkos has been finalised, and cannot start again; finalise it after this call");
  }
}

void start_runtime_on(int device) {
  if (!Kokkos::is_initialized() && !has_runtime_stopped()) {
    if (std::string const obstacle = vendor::obstacle(); !obstacle.empty()) {
      throw Error("this is the " + vendor::backend_name() + " build, and there is " + obstacle +
                  "; for the CPU, build with `cmake --preset openmp`");
    }
    device %= vendor::device_count();
    check_fit(device);
    initialize_kokkos(device);
    std::atexit([] {
      if (!Kokkos::is_initialized()) return;
      vendor::admit_thread();
      Kokkos::finalize();
    });
  }
  enter_runtime();
}

Exec start_runtime(Communicator const& ranks) {
  // Of a split communicator, only the launcher knows the place on the node.
  int const place = std::max(ranks.rank_on_node(), launched_rank_on_node());
  bool const asks_host = !Kokkos::is_initialized() && visible_devices() > 1;
  int const selected = asks_host ? vendor::selected_device() : 0;
  start_runtime_on(selected > 0 ? selected : place);
  return {};
}

Exec start_runtime(Communicator const& ranks, Execution const& execution) {
  Exec const standard = start_runtime(ranks);
  if (execution.kokkos_instance != nullptr)
    return *static_cast<Exec const*>(execution.kokkos_instance);
  return execution.stream != nullptr ? vendor::instance_on(execution.stream) : standard;
}

std::shared_ptr<void> allocate_on_device(std::size_t bytes) {
  start_runtime();
  auto const owner = std::make_shared<Allocation>("infall::result");
  return {owner, owner->reserve(std::max<std::size_t>(bytes, 1))};
}

DeviceSharing::DeviceSharing(Exec const& exec, Communicator const& ranks)
    : exec_(exec), ranks_(ranks) {
  if (ranks.size() == 1) return;
  std::optional<int> const own = vendor::device_address();
  std::vector<std::optional<int>> const all = ranks.gather_on_node(own);
  if (own && std::ranges::count(all, own) > 1)
    first_user_ = static_cast<int>(std::ranges::find(all, own) - all.begin());
}

std::unique_ptr<Communicator::Turn> DeviceSharing::take_turn() const {
  if (!first_user_) return nullptr;
  return std::make_unique<Communicator::Turn>(ranks_, *first_user_,
                                              [exec = exec_] { fence(exec); });
}

}  // namespace infall
