#include "gravity/walk/near_field.hpp"

namespace infall {

template void near_field<double, true>(Exec const&, Walk<double> const&, NearStep<double> const&);
template void sample_field<double, true>(Exec const&, Walk<double> const&, int, int const*, int,
                                         Quad<double>*);

}  // namespace infall
