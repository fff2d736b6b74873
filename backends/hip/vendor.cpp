#include <architectures.hpp>
#include <gpu_runtime.hpp>
#include <stream.hpp>
#include <vendor.hpp>

namespace infall::vendor {

std::string backend_name() { return "hip"; }

std::string obstacle() {
  int devices = 0;
  hipError_t const status = hipGetDeviceCount(&devices);
  if (status == hipSuccess && devices > 0) return {};
  return std::string("no usable AMD GPU (") + hipGetErrorString(status) + ")";
}

int device_count() {
  int devices = 0;
  check(hipGetDeviceCount(&devices));
  return devices;
}

Fit fit_of(int device) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, device));
  // Features follow the name, as in gfx90a:sramecc+:xnack-.
  std::string const name = properties.gcnArchName;
  std::string const found = name.substr(0, name.find(':'));
  return {std::string(gpu_built_for), found, found == gpu_built_for};
}

std::optional<int> device_address() {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, Exec().hip_device()));
  return properties.pciDomainID << 16 | properties.pciBusID << 8 | properties.pciDeviceID;
}

std::string device_name() {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, Exec().hip_device()));
  return properties.name;
}

bool is_idle(Exec const& exec) {
  if (hipStreamQuery(exec.hip_stream()) != hipErrorNotReady) return true;
  // Or a later check could take that for a failure.
  static_cast<void>(hipGetLastError());
  return false;
}

}  // namespace infall::vendor
