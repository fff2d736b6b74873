// The kernels as compiled, against the limits of their GPU. check.sh makes the report.

#include <fmt/format.h>

#include <architectures.hpp>
#include <cstdlib>
#include <fstream>
#include <regex>
#include <tuning.hpp>

#include "support/catch.hpp"

namespace infall::test {
namespace {

using tuning::gpu;

struct Kernel {
  int registers = 0;
  int shared_bytes = 0;
  int stack_bytes = 0;  ///< Spilled registers go there.
  int parked_scalars = 0;
  int bound_threads = 0;
  int bound_blocks = 0;
  std::string name;

  [[nodiscard]] bool is(std::string const& part) const { return name.find(part) != name.npos; }

  /// Kokkos chooses the blocks of a range to fit. The scan and the vendor's kernels fill their
  /// bounds.
  [[nodiscard]] int threads() const {
    if (is("lanes::detail::Teams<")) return tuning::warps_per_team * gpu.lanes;
    if (is("hybrid::") && is("TeamPolicy")) return gpu.lanes;
    return is("Kokkos::") || bound_threads == 0 ? 128 : bound_threads;
  }

  [[nodiscard]] int resident_blocks(Architecture const& on) const {
    // Kokkos adds room for a team's reductions at the launch.
    int const added = is("TeamPolicy") ? 8 * (tuning::warps_per_team + 2) : 0;
    return on.resident_blocks(threads(), registers, shared_bytes + added);
  }

  [[nodiscard]] int resident_warps() const { return resident_blocks(gpu) * threads() / gpu.lanes; }
};

std::vector<Kernel> kernels_named(std::string const& pattern) {
  char const* const path = std::getenv("INFALL_KERNEL_REPORT");
  REQUIRE(path != nullptr);
  std::ifstream report(path);
  std::regex const wanted(pattern);
  // From Hopper on, the compiler counts in what the driver reserves.
  bool const counts_reserve = gpu.name.starts_with("sm_9") || gpu.name.starts_with("sm_1");
  std::vector<Kernel> kernels;
  for (Kernel k; report >> k.registers >> k.shared_bytes >> k.stack_bytes >> k.parked_scalars >>
                     k.bound_threads >> k.bound_blocks &&
                 std::getline(report, k.name);) {
    if (counts_reserve) k.shared_bytes = std::max(k.shared_bytes - gpu.reserved_shared_bytes, 0);
    if (std::regex_search(k.name, wanted)) kernels.push_back(k);
  }
  REQUIRE(report.eof());
  return kernels;
}

TEST_CASE("The report has every kind of launch") {
  std::string const kind = GENERATE("Teams<", "RangePolicy", "scan_tiles", "cub::|rocprim::");
  CAPTURE(kind);
  CHECK(kernels_named(kind).size() >= 10);
}

TEST_CASE("Every kernel can start on this GPU, and on those that can run its code") {
  std::vector<Kernel> const kernels = kernels_named("");
  fmt::print("{} kernels for {}\n", kernels.size(), gpu_built_for);
  for (Kernel const& kernel : kernels) {
    CAPTURE(kernel.name, kernel.registers, kernel.shared_bytes, kernel.bound_blocks);
    int const demanded = std::max(kernel.bound_blocks, 1);
    CHECK((kernel.bound_threads == 0 || kernel.threads() <= kernel.bound_threads));
    CHECK(kernel.bound_threads * demanded <= gpu.most_warps * gpu.lanes);
    CHECK(kernel.resident_blocks(gpu) >= demanded);
    for (Architecture const& other : architectures) {
      CAPTURE(other.name);
      if (gpu.name.starts_with("sm_") && other.name.starts_with("sm_")) {
        CHECK(kernel.resident_blocks(other) >= demanded);
      }
    }
  }
}

TEST_CASE("The float near and far fields spill nothing, and the near field keeps 16 warps") {
  std::string const pattern = "(Near|Far)Field<float[^>]*>";
  std::vector<Kernel> const kernels = kernels_named(pattern);
  CHECK(kernels.size() == 10);
  fmt::print("{:28} registers  shared  stack  parked scalars  warps\n", gpu_built_for);
  for (Kernel const& kernel : kernels) {
    std::smatch name;
    std::regex_search(kernel.name, name, std::regex(pattern));
    fmt::print("{:28} {:9} {:7} {:6} {:15} {:6}\n", name.str(), kernel.registers,
               kernel.shared_bytes, kernel.stack_bytes, kernel.parked_scalars,
               kernel.resident_warps());
    CAPTURE(name.str());
    CHECK(kernel.stack_bytes == 0);
    if (kernel.is("NearField")) CHECK(kernel.resident_warps() >= 16);
  }
}

TEST_CASE("The float walks for tides and gradients are all there, and spill little") {
  std::vector<Kernel> const kernels = kernels_named("(Near|Far)Derivatives<float");
  CHECK(kernels.size() == 10);
  for (Kernel const& kernel : kernels) {
    CAPTURE(kernel.name);
    CHECK(kernel.stack_bytes <= 256);
  }
}

}  // namespace
}  // namespace infall::test
