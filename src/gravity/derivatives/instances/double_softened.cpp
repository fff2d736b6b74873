#include "gravity/derivatives/instances/define_kernels.hpp"

namespace infall {

template DerivativeKernels<double> derivative_kernels<double, true>(Derivative);

}  // namespace infall
