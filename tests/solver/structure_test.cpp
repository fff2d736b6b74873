// The primitives and the tree, against the standard library and their definitions.

#include <algorithm>
#include <infall/simulation.hpp>
#include <numeric>
#include <random>
#include <set>

#include "core/runtime.hpp"
#include "gravity/device_particles.hpp"
#include "models/benchmark_sets.hpp"
#include "support/catch.hpp"
#include "tree/hierarchy.hpp"
#include "tree/hilbert.hpp"

namespace infall {
namespace {

constexpr int sizes[] = {0, 1, 33, 4097, 100003, 50};

template <class T>
std::vector<T> download(Exec const& exec, T const* device, std::size_t count) {
  std::vector<T> values(count);
  copy_to_host(exec, values.data(), device, count * sizeof(T));
  return values;
}

template <class T>
std::vector<T> random_values(int count, std::uint64_t mask) {
  std::mt19937_64 engine(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(engine() & mask);
  return values;
}

TEST_CASE("A scan plan agrees with the standard library") {
  Exec const exec = start_runtime();
  PrefixSum plan;
  Buffer<int> buffer("infall::test");
  for (int const count : sizes) {
    std::vector<int> values = random_values<int>(count, 255);
    int* const device = buffer.upload(exec, values);
    plan.exclusive_sum(exec, device, device, count);
    int sum = 0;
    for (int& value : values) sum += std::exchange(value, sum);
    CHECK(buffer.download(exec, count) == values);
  }
}

TEST_CASE("A compact plan finds the flags") {
  Exec const exec = start_runtime();
  IndexList plan;
  for (int const count : sizes) {
    auto const flags = random_values<std::uint8_t>(count, 1);
    copy_to_device(exec, plan.flags(count), flags.data(), count);
    std::vector<int> expected;
    for (int i = 0; i < count; ++i) {
      if (flags[i] != 0) expected.push_back(i);
    }
    int const selected = plan.compact(exec, count);
    CHECK(download(exec, plan.indices(), selected) == expected);
  }
}

TEST_CASE("A sort plan is stable and looks at the given bits alone") {
  Exec const exec = start_runtime();
  SortedKeys plan;
  int const bits = GENERATE(7, 48, 63);
  std::uint64_t const mask = (std::uint64_t{1} << bits) - 1;
  for (int const count : sizes) {
    auto const keys = random_values<std::uint64_t>(count, ~std::uint64_t{0});
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    plan.reserve(count);
    copy_to_device(exec, plan.keys(), keys.data(), count * sizeof(std::uint64_t));
    copy_to_device(exec, plan.values(), order.data(), count * sizeof(int));
    plan.sort(exec, count, bits);
    std::sort(order.begin(), order.end(), [&](int a, int b) {
      return std::pair(keys[a] & mask, a) < std::pair(keys[b] & mask, b);
    });
    CHECK(download(exec, plan.values(), count) == order);
  }
}

TEST_CASE("The Hilbert curve visits every cell, each next to the last") {
  constexpr int side = 16;
  constexpr int count = side * side * side;
  std::vector<std::array<int, 3>> cells(count, {-9, -9, -9});
  for (int i = 0; i < count; ++i) {
    std::array const cell{i % side, i / side % side, i / (side * side)};
    cells.at(hilbert_key<4>(cell[0], cell[1], cell[2])) = cell;
  }
  int jumps = 0;
  for (int key = 1; key < count; ++key) {
    int distance = 0;
    for (int axis = 0; axis < 3; ++axis)
      distance += std::abs(cells[key][axis] - cells[key - 1][axis]);
    jumps += distance == 1 ? 0 : 1;
  }
  CHECK(jumps == 0);
}

TEST_CASE("Each level of a hierarchy holds every particle once") {
  constexpr int bucket_size = 16;
  Particles particles = models::benchmark_set("clustered", GENERATE(1, 17, 30000));
  if (GENERATE(false, true)) particles.positions[0] = {1e15, 0, 0};
  if (GENERATE(false, true)) {
    std::fill_n(particles.positions.begin(), particles.size() / 3, particles.positions.back());
  }
  Exec const exec = start_runtime();
  DeviceParticles device;
  device.upload(exec, particles, {}, false);
  IndexList compact;
  Ordering ordering;
  Hierarchy hierarchy;
  ordering.sort(exec, device.bodies(), bucket_size, false, compact);
  hierarchy.build(exec, ordering, bucket_size);

  Topology const& topology = hierarchy.topology();
  std::vector<int> rows = download(exec, topology.rows, particles.size());
  std::sort(rows.begin(), rows.end());
  std::vector<int> every(rows.size());
  std::iota(every.begin(), every.end(), 0);
  CHECK(rows == every);

  auto const contents = download(exec, topology.contents, topology.nodes);
  auto const parents = download(exec, topology.parents, topology.nodes - 1);
  std::vector<int> counts(topology.nodes);
  int capacity = bucket_size;
  Span below{0, static_cast<int>(particles.size())};
  for (Span const level : hierarchy.levels()) {
    int next = below.first;
    bool is_sound = true;
    for (int node = level.first; node < level.first + level.count; ++node) {
      is_sound = is_sound && contents[node].first == next && contents[node].count > 0;
      for (int k = 0; k < contents[node].count; ++k, ++next) {
        counts[node] += level.first == 0 ? 1 : counts[next];
        is_sound = is_sound && (level.first == 0 || parents[next] == node);
      }
      is_sound = is_sound && counts[node] <= capacity;
    }
    CHECK(is_sound);
    CHECK(next == below.first + below.count);
    below = level;
    capacity *= 8;
  }
  CHECK(below.count == 1);
  CHECK(topology.buckets <= 1 + static_cast<int>(particles.size()) / 7);
}

TEST_CASE("Too little memory is reported with the bytes needed") {
  start_runtime();
  Buffer<char> buffer("infall::test");
  CHECK_THROWS_WITH(buffer.reserve(1'000'000'000'000'000),
                    ContainsSubstring("1000000000000000 for infall::test"));
  CHECK(buffer.reserve(16) != nullptr);
}

int allocations = 0;
int foreign_labels = 0;

std::set<std::string> regions;
int region_depth = 0;

TEST_CASE("A step shows each of its phases to Kokkos Tools") {
  Simulation simulation(
      models::benchmark_set("plummer", 2000),
      {.gravity = {.method = Method::fmm}, .time_step = 1e-3, .stepping = Stepping::fixed});
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_push_region_callback([](char const* label) {
    regions.insert(label);
    ++region_depth;
  });
  tools::set_pop_region_callback([] { --region_depth; });
  simulation.advance_to(1e-3);
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  CHECK(region_depth == 0);
  CHECK(regions == std::set<std::string>{"infall::dynamics::step", "infall::gravity::evaluate",
                                         "infall::gravity::tree", "infall::gravity::upward",
                                         "infall::gravity::far_field",
                                         "infall::gravity::near_field"});
}

TEST_CASE("Steps allocate nothing, and kernels carry the project's name") {
  Simulation simulation(models::benchmark_set("plummer", 20000),
                        {.gravity = {.method = Method::fmm}, .time_step = 1e-3});
  simulation.advance_to(2e-3);
  namespace tools = Kokkos::Tools::Experimental;
  // Kokkos 4 reports an allocation of no bytes at each launch of teams.
  tools::set_allocate_data_callback([](Kokkos_Profiling_SpaceHandle, char const*, void const*,
                                       std::uint64_t bytes) { allocations += bytes > 0 ? 1 : 0; });
  tools::set_begin_parallel_for_callback([](char const* label, std::uint32_t, std::uint64_t*) {
    foreign_labels +=
        std::string(label).starts_with("infall::") || std::string(label).starts_with("Kokkos::")
            ? 0
            : 1;
  });
  simulation.advance_to(8e-3);
  int const while_stepping = allocations;
  Buffer<int>("infall::test").reserve(1);
  tools::set_allocate_data_callback(nullptr);
  tools::set_begin_parallel_for_callback(nullptr);
  CHECK(while_stepping == 0);
  CHECK(allocations == 1);
  CHECK(foreign_labels == 0);
}

}  // namespace
}  // namespace infall
