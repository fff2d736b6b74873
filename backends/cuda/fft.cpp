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
  std::size_t make(Exec const& exec, std::array<int, 3> const& points, cufftType type) {
    std::size_t bytes = 0;
    INFALL_CUFFT(cufftSetAutoAllocation, handle_, 0);
    INFALL_CUFFT(cufftMakePlan3d, handle_, points[2], points[1], points[0], type, &bytes);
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
  std::size_t scratch_bytes = 0;
  Handle forward;
  Handle inverse;
};

RealFft::RealFft(Exec const& exec, std::array<int, 3> const& points, int real_bytes)
    : plan_(std::make_unique<Plan>()) {
  bool const is_double = plan_->is_double = real_bytes == 8;
  plan_->scratch_bytes =
      std::max(plan_->forward.make(exec, points, is_double ? CUFFT_D2Z : CUFFT_R2C),
               plan_->inverse.make(exec, points, is_double ? CUFFT_Z2D : CUFFT_C2R));
}

RealFft::~RealFft() = default;

std::size_t RealFft::scratch_bytes() const { return plan_->scratch_bytes; }

void RealFft::forward(void* mesh, void* scratch) {
  cufftHandle const handle = plan_->forward.with_scratch(scratch);
  if (plan_->is_double) {
    INFALL_CUFFT(cufftExecD2Z, handle, static_cast<double*>(mesh), static_cast<double2*>(mesh));
  } else {
    INFALL_CUFFT(cufftExecR2C, handle, static_cast<float*>(mesh), static_cast<float2*>(mesh));
  }
}

void RealFft::inverse(void* mesh, void* scratch) {
  cufftHandle const handle = plan_->inverse.with_scratch(scratch);
  if (plan_->is_double) {
    INFALL_CUFFT(cufftExecZ2D, handle, static_cast<double2*>(mesh), static_cast<double*>(mesh));
  } else {
    INFALL_CUFFT(cufftExecC2R, handle, static_cast<float2*>(mesh), static_cast<float*>(mesh));
  }
}

}  // namespace infall::vendor
