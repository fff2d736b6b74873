// VkFFT, which compiles its kernels as the program runs. Debian 12 has no rocFFT.

#include <gpu_runtime.hpp>
#include <vendor_fft.hpp>

#ifdef VKFFT_BACKEND
#include <vkFFT.h>

namespace infall::vendor {
namespace {

void check_vkfft(VkFFTResult status) {
  if (status != VKFFT_SUCCESS) throw Error("VkFFT failed with status " + std::to_string(status));
}

}  // namespace

std::string fft_obstacle() { return {}; }

/// The application keeps the addresses of the other members.
struct RealFft::Plan {
  hipDevice_t device{};
  hipStream_t stream{};
  std::uint64_t bytes = 0;
  void* mesh = nullptr;
  VkFFTApplication application{};

  void enqueue(void* values, int sign) {
    mesh = values;
    VkFFTLaunchParams launch{};
    launch.buffer = &mesh;
    check_vkfft(VkFFTAppend(&application, sign, &launch));
  }
};

RealFft::RealFft(Exec const& exec, std::array<int, 3> const& points, int real_bytes, FftAxes axes)
    : plan_(std::make_unique<Plan>()) {
  check(hipDeviceGet(&plan_->device, exec.hip_device()));
  plan_->stream = exec.hip_stream();
  plan_->bytes = std::uint64_t{2} * (points[0] / 2 + 1) * points[1] * points[2] * real_bytes;

  VkFFTConfiguration configuration{};
  if (axes == FftAxes::columns) {
    configuration.FFTdim = 2;
    configuration.size[0] = std::uint64_t{1} * (points[0] / 2 + 1) * points[1];
    configuration.size[1] = points[2];
    configuration.omitDimension[0] = 1;
  } else {
    configuration.FFTdim = axes == FftAxes::all ? 3 : 2;
    std::copy_n(points.begin(), configuration.FFTdim, configuration.size);
    if (axes == FftAxes::planes) configuration.numberBatches = points[2];
    configuration.performR2C = 1;
  }
  configuration.doublePrecision = real_bytes == 8 ? 1 : 0;
  configuration.useLUT = 1;  // The hardware's sines are too coarse for a lattice.
  configuration.device = &plan_->device;
  configuration.stream = &plan_->stream;
  configuration.num_streams = 1;
  configuration.bufferSize = &plan_->bytes;
  check_vkfft(initializeVkFFT(&plan_->application, configuration));
}

RealFft::~RealFft() { deleteVkFFT(&plan_->application); }

std::size_t RealFft::scratch_bytes() const { return 0; }
void RealFft::forward(void* mesh, void* /*scratch*/) { plan_->enqueue(mesh, -1); }
void RealFft::inverse(void* mesh, void* /*scratch*/) { plan_->enqueue(mesh, 1); }

}  // namespace infall::vendor

#else

namespace infall::vendor {

std::string fft_obstacle() { return "this build has no VkFFT; install it, and build again"; }

struct RealFft::Plan {};

RealFft::RealFft(Exec const& /*exec*/, std::array<int, 3> const& /*points*/, int /*real_bytes*/,
                 FftAxes /*axes*/) {
  throw Error(fft_obstacle());
}

RealFft::~RealFft() = default;

std::size_t RealFft::scratch_bytes() const { return 0; }
void RealFft::forward(void* /*mesh*/, void* /*scratch*/) {}
void RealFft::inverse(void* /*mesh*/, void* /*scratch*/) {}

}  // namespace infall::vendor

#endif
