#include "gravity/walk/far_field.hpp"

namespace infall {

template void far_field<float, true>(Exec const&, Walk<float> const&, int, FarStep<float> const&);

}  // namespace infall
