#include <cuda_occupancy.h>

#include <architectures.hpp>
#include <random>

#include "support/catch.hpp"

namespace infall::test {
namespace {

int blocks_by_toolkit(Architecture const& gpu, int threads, int registers, int shared_bytes) {
  int const capability = std::stoi(std::string(gpu.name.substr(3)));
  cudaOccDeviceProp device;
  device.computeMajor = capability / 10;
  device.computeMinor = capability % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = gpu.most_warps * gpu.lanes;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = gpu.lanes;
  device.sharedMemPerBlock = device.sharedMemPerBlockOptin = gpu.block_shared_bytes;
  device.sharedMemPerMultiprocessor = gpu.shared_bytes;
  device.reservedSharedMemPerBlock = gpu.reserved_shared_bytes;
  device.numSms = 1;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = registers;
  kernel.sharedSizeBytes = shared_bytes;
  cudaOccDeviceState const state;
  cudaOccResult result{};
  REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, 0) ==
          CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

TEST_CASE("The table of GPUs gives the occupancy that NVIDIA's calculator gives") {
  std::mt19937 random(1);
  auto const up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  for (Architecture const& gpu : architectures) {
    // Toolkits before 12.8 do not know Blackwell.
    if (!gpu.name.starts_with("sm_") || (gpu.name.starts_with("sm_1") && __CUDA_OCC_MAJOR__ < 10)) {
      continue;
    }
    for (int trial = 0; trial < 500; ++trial) {
      int const threads = 32 << (up_to(6) - 1);
      int const registers = up_to(255);
      int const shared_bytes = up_to(64 << up_to(10));
      CAPTURE(gpu.name, threads, registers, shared_bytes);
      CHECK(gpu.resident_blocks(threads, registers, shared_bytes) ==
            blocks_by_toolkit(gpu, threads, registers, shared_bytes));
    }
  }
}

}  // namespace
}  // namespace infall::test
