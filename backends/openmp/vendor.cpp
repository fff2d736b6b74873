#include <fstream>
#include <stream.hpp>
#include <vendor.hpp>

namespace infall::vendor {

std::string backend_name() { return "openmp"; }

std::string obstacle() { return {}; }

int device_count() { return 1; }

Fit fit_of(int /*device*/) { return {}; }

std::optional<int> device_address() { return {}; }

std::string device_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "CPU";
}

bool is_idle(Exec const& /*exec*/) { return true; }

}  // namespace infall::vendor
