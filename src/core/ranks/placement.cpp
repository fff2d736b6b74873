#include "core/ranks/placement.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>

namespace infall {
namespace {

struct Demand {
  int threads;
  int cores;

  [[nodiscard]] double load() const { return static_cast<double>(threads) / cores; }
  void include(Demand const& other) {
    if (other.load() > load()) *this = other;
  }
};

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  // With OMP_PROC_BIND, this thread is already bound to the first of OpenMP's places.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (int const id : ids) CPU_SET(id, &cores);
  }
  return cores;
}

}  // namespace

std::string oversubscription(Communicator const& ranks, int threads) {
  cpu_set_t const own = allowed_cores();
  cpu_set_t shared = own;
  for (cpu_set_t const& other : ranks.gather_on_node(own)) CPU_OR(&shared, &shared, &other);
  std::vector<int> const all_threads = ranks.gather_on_node(threads);

  Demand demand{threads, std::max(CPU_COUNT(&own), 1)};
  demand.include(
      {std::reduce(all_threads.begin(), all_threads.end()), std::max(CPU_COUNT(&shared), 1)});
  demand = ranks.combine(demand);
  if (demand.threads <= demand.cores) return {};
  return fmt::format(
      "{} threads share {} cores, which is slow; lower OMP_NUM_THREADS or the ranks on a node, or "
      "bind each rank to more cores",
      demand.threads, demand.cores);
}

}  // namespace infall
