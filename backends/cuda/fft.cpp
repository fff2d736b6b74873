// cuFFT is some hundreds of megabytes, so it is loaded only when a transform is wanted.

#include <cufft.h>
#include <dlfcn.h>

#include <infall/error.hpp>
#include <vendor_fft.hpp>

namespace infall::vendor {
namespace {

std::string library_name() { return "libcufft.so." + std::to_string(CUFFT_VER_MAJOR); }

/// From the loader's usual places, or else from the toolkit of the build. Null if it is in neither.
void* library() {
  static void* const handle = [] {
    void* const found = dlopen(library_name().c_str(), RTLD_LAZY);
    std::string const beside_toolkit = INFALL_CUFFT_FOLDER "/" + library_name();
    return found != nullptr ? found : dlopen(beside_toolkit.c_str(), RTLD_LAZY);
  }();
  return handle;
}

template <class Function>
Function* find_function(char const* name) {
  if (library() == nullptr) throw Error(fft_obstacle());
  void* const address = dlsym(library(), name);
  if (address == nullptr) throw Error(library_name() + " has no " + name);
  return reinterpret_cast<Function*>(address);
}

void check_cufft(char const* name, cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  throw Error(std::string("cuFFT: ") + name +
              (status == CUFFT_ALLOC_FAILED ? " ran out of memory"
                                            : " failed with status " + std::to_string(status)));
}

#define INFALL_CUFFT(name, ...) \
  check_cufft(#name, find_function<decltype(name)>(#name)(__VA_ARGS__))

/// The plan for one direction.
class Handle {
 public:
  Handle() : destroy_(find_function<decltype(cufftDestroy)>("cufftDestroy")) {
    INFALL_CUFFT(cufftCreate, &handle_);
  }
  Handle(Handle const&) = delete;
  Handle& operator=(Handle const&) = delete;
  ~Handle() { destroy_(handle_); }

  /// Returns the bytes of scratch that it needs.
  std::size_t make(Exec const& exec, std::array<int, 3> const& points, FftAxes axes,
                   cufftType type) {
    std::size_t bytes = 0;
    INFALL_CUFFT(cufftSetAutoAllocation, handle_, 0);
    auto [x, y, z] = points;
    int const plane_waves = (x / 2 + 1) * y;
    if (axes == FftAxes::all) {
      INFALL_CUFFT(cufftMakePlan3d, handle_, z, y, x, type, &bytes);
    } else if (axes == FftAxes::columns) {
      INFALL_CUFFT(cufftMakePlanMany, handle_, 1, &z, &z, plane_waves, 1, &z, plane_waves, 1, type,
                   plane_waves, &bytes);
    } else {
      // A plane holds this many times as many elements before the transform, and after it.
      int const before = type == CUFFT_R2C || type == CUFFT_D2Z ? 2 : 1;
      int const after = 3 - before;
      int sides[] = {y, x};
      int input[] = {y, before * (x / 2 + 1)};
      int output[] = {y, after * (x / 2 + 1)};
      INFALL_CUFFT(cufftMakePlanMany, handle_, 2, sides, input, 1, before * plane_waves, output, 1,
                   after * plane_waves, type, z, &bytes);
    }
    INFALL_CUFFT(cufftSetStream, handle_, exec.cuda_stream());
    return bytes;
  }

  cufftHandle with_scratch(void* scratch) {
    INFALL_CUFFT(cufftSetWorkArea, handle_, scratch);
    return handle_;
  }

 private:
  decltype(cufftDestroy)* destroy_;
  cufftHandle handle_ = 0;
};

}  // namespace

std::string fft_obstacle() {
  if (library() != nullptr) return {};
  return library_name() + " was not found; add the folder of CUDA's libraries to LD_LIBRARY_PATH";
}

struct RealFft::Plan {
  bool is_double = false;
  bool is_complex = false;
  std::size_t scratch_bytes = 0;
  Handle forward;  ///< A complex plan serves both directions.
  Handle inverse;

  void enqueue(void* mesh, void* scratch, int direction) {
    bool const is_forward = direction == CUFFT_FORWARD;
    cufftHandle const handle = (is_forward || is_complex ? forward : inverse).with_scratch(scratch);
    auto* const narrow = static_cast<float2*>(mesh);
    auto* const wide = static_cast<double2*>(mesh);
    if (is_double) {
      if (is_complex) return INFALL_CUFFT(cufftExecZ2Z, handle, wide, wide, direction);
      if (is_forward) return INFALL_CUFFT(cufftExecD2Z, handle, static_cast<double*>(mesh), wide);
      return INFALL_CUFFT(cufftExecZ2D, handle, wide, static_cast<double*>(mesh));
    }
    if (is_complex) return INFALL_CUFFT(cufftExecC2C, handle, narrow, narrow, direction);
    if (is_forward) return INFALL_CUFFT(cufftExecR2C, handle, static_cast<float*>(mesh), narrow);
    INFALL_CUFFT(cufftExecC2R, handle, narrow, static_cast<float*>(mesh));
  }
};

RealFft::RealFft(Exec const& exec, std::array<int, 3> const& points, int real_bytes, FftAxes axes)
    : plan_(std::make_unique<Plan>()) {
  bool const is_double = plan_->is_double = real_bytes == 8;
  plan_->is_complex = axes == FftAxes::columns;
  plan_->scratch_bytes =
      plan_->is_complex
          ? plan_->forward.make(exec, points, axes, is_double ? CUFFT_Z2Z : CUFFT_C2C)
          : std::max(plan_->forward.make(exec, points, axes, is_double ? CUFFT_D2Z : CUFFT_R2C),
                     plan_->inverse.make(exec, points, axes, is_double ? CUFFT_Z2D : CUFFT_C2R));
}

RealFft::~RealFft() = default;

std::size_t RealFft::scratch_bytes() const { return plan_->scratch_bytes; }
void RealFft::forward(void* mesh, void* scratch) { plan_->enqueue(mesh, scratch, CUFFT_FORWARD); }
void RealFft::inverse(void* mesh, void* scratch) { plan_->enqueue(mesh, scratch, CUFFT_INVERSE); }

}  // namespace infall::vendor
