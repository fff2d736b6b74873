#include "gravity/walk/far_field.hpp"

namespace infall {

template void far_field<double, true>(Exec const&, Walk<double> const&, int,
                                      FarStep<double> const&);

}  // namespace infall
