#pragma once

// What one multiprocessor of each GPU holds. On AMD's that is a compute unit or, with 32 lanes, the
// pair of them that shares memory. All have four partitions, each with registers of its own.
//
// NVIDIA's figures are from the CUDA programming guide and <cuda_occupancy.h>, and AMD's from
// ROCm's GPU specifications and LLVM's AMDGPUBaseInfo.cpp. tests/kernels holds the compiled kernels
// against them.

#include <algorithm>
#include <string_view>

namespace infall {

struct Architecture {
  static constexpr int partitions = 4;
  static constexpr int most_block_threads = 1024;

  std::string_view name;
  int lanes;
  int most_warps;
  int most_blocks;
  int shared_bytes;
  int block_shared_bytes;     ///< The most that one block may declare.
  int reserved_shared_bytes;  ///< What the driver adds to each block.
  int shared_granule;
  int registers;  ///< What a partition's warps share, for each lane.
  int register_granule;
  /// Whether a copy from global to shared memory can go on beside arithmetic.
  bool copies_asynchronously;

  /// The warps that fit, if each lane takes this many registers.
  [[nodiscard]] constexpr int warps_by_registers(int each) const {
    int const allotted = round_up(std::max(each, 1), register_granule);
    return std::min(partitions * (registers / allotted), most_warps);
  }

  /// The blocks that fit at once. Zero means that the kernel cannot start.
  [[nodiscard]] constexpr int resident_blocks(int threads, int lane_registers, int shared) const {
    if (threads > most_block_threads || shared > block_shared_bytes) return 0;
    int const warps = round_up(threads, lanes) / lanes;
    int const allotted = round_up(std::max(shared + reserved_shared_bytes, 1), shared_granule);
    return std::min(
        {warps_by_registers(lane_registers) / warps, shared_bytes / allotted, most_blocks});
  }

 private:
  static constexpr int round_up(int value, int step) { return (value + step - 1) / step * step; }
};

constexpr Architecture nvidia_gpu(std::string_view name, int warps, int blocks, int shared_kib) {
  bool const is_before_ampere = name.starts_with("sm_7");
  return {.name = name,
          .lanes = 32,
          .most_warps = warps,
          .most_blocks = blocks,
          .shared_bytes = shared_kib * 1024,
          .block_shared_bytes = 48 * 1024,
          .reserved_shared_bytes = is_before_ampere ? 0 : 1024,
          .shared_granule = is_before_ampere ? 256 : 128,
          .registers = 512,
          .register_granule = 8,
          .copies_asynchronously = !is_before_ampere};
}

constexpr Architecture amd_gpu(std::string_view name, int lanes, int warps, int shared_kib,
                               int registers, int register_granule) {
  return {.name = name,
          .lanes = lanes,
          .most_warps = warps,
          .most_blocks = lanes == 64 ? 16 : 32,
          .shared_bytes = shared_kib * 1024,
          .block_shared_bytes = 64 * 1024,
          .reserved_shared_bytes = 0,
          .shared_granule = shared_kib == 160 ? 1280 : 512,
          .registers = registers,
          .register_granule = register_granule,
          .copies_asynchronously = false};
}

inline constexpr Architecture architectures[] = {
    // Name, warps, blocks, KiB of shared memory.
    nvidia_gpu("sm_70", 64, 32, 96),    // V100
    nvidia_gpu("sm_75", 32, 16, 64),    // T4, RTX 20
    nvidia_gpu("sm_80", 64, 32, 164),   // A100
    nvidia_gpu("sm_86", 48, 16, 100),   // A40, RTX 30
    nvidia_gpu("sm_87", 48, 16, 164),   // Orin
    nvidia_gpu("sm_89", 48, 24, 100),   // L40, RTX 40
    nvidia_gpu("sm_90", 64, 32, 228),   // H100, H200, GH200
    nvidia_gpu("sm_100", 64, 32, 228),  // B200
    nvidia_gpu("sm_103", 64, 32, 228),  // B300
    nvidia_gpu("sm_120", 48, 24, 100),  // RTX 50
    nvidia_gpu("sm_121", 48, 24, 100),  // GB10
    // Name, lanes, wavefronts, KiB of shared memory, registers, and their granule.
    amd_gpu("gfx906", 64, 40, 64, 256, 4),      // MI50
    amd_gpu("gfx908", 64, 40, 64, 256, 4),      // MI100
    amd_gpu("gfx90a", 64, 32, 64, 512, 8),      // MI250X
    amd_gpu("gfx942", 64, 32, 64, 512, 8),      // MI300
    amd_gpu("gfx950", 64, 32, 160, 512, 8),     // MI350
    amd_gpu("gfx1030", 32, 64, 128, 1024, 16),  // RX 6800
    amd_gpu("gfx1100", 32, 64, 128, 1536, 24),  // RX 7900
};

/// A GPU that is not listed counts as the smallest of its family.
constexpr Architecture architecture_named(std::string_view name) {
  for (Architecture const& known : architectures) {
    if (known.name == name) return known;
  }
  if (name.starts_with("sm_")) return architecture_named("sm_75");
  return architecture_named(name.starts_with("gfx9") ? "gfx906" : "gfx1030");
}

// The name comes without quotes, which versions of hipcc pass on differently.
#define INFALL_QUOTE(word) #word
#define INFALL_QUOTE_VALUE(macro) INFALL_QUOTE(macro)

/// The name of the GPU that this build is for.
inline constexpr std::string_view gpu_built_for = INFALL_QUOTE_VALUE(INFALL_GPU_ARCH);

#undef INFALL_QUOTE_VALUE
#undef INFALL_QUOTE

}  // namespace infall
