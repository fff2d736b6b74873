#include "gravity/walk/far_field.hpp"

namespace infall {

template void far_field<float, false>(Exec const&, Walk<float> const&, int, FarStep<float> const&);

}  // namespace infall
