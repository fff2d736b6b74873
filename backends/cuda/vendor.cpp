#include <architectures.hpp>
#include <gpu_runtime.hpp>
#include <stream.hpp>
#include <vendor.hpp>

namespace infall::vendor {

std::string backend_name() { return "cuda"; }

std::string obstacle() {
  int devices = 0;
  cudaError_t const status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess && devices > 0) return {};
  return std::string("no usable NVIDIA GPU (") + cudaGetErrorString(status) + ")";
}

int device_count() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  return devices;
}

Fit fit_of(int device) {
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  std::string const built_for(gpu_built_for);
  // For a later GPU, the driver compiles the PTX that comes with the machine code.
  bool const can_run = std::stoi(built_for.substr(built_for.find('_') + 1)) <= 10 * major + minor;
  return {built_for, "sm_" + std::to_string(10 * major + minor), can_run};
}

std::optional<int> device_address() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, Exec().cuda_device()));
  // Not the bus, which the instances of a divided GPU have in common.
  return static_cast<int>(
      std::hash<std::string_view>()({properties.uuid.bytes, sizeof properties.uuid.bytes}));
}

std::string device_name() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, Exec().cuda_device()));
  return properties.name;
}

bool is_idle(Exec const& exec) {
  if (cudaStreamQuery(exec.cuda_stream()) != cudaErrorNotReady) return true;
  // Or a later check could take that for a failure.
  static_cast<void>(cudaGetLastError());
  return false;
}

}  // namespace infall::vendor
