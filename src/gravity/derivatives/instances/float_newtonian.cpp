#include "gravity/derivatives/instances/define_kernels.hpp"

namespace infall {

template DerivativeKernels<float> derivative_kernels<float, false>(Derivative);

}  // namespace infall
