#include "gravity/walk/near_field.hpp"

namespace infall {

template void near_field<float, false>(Exec const&, Walk<float> const&, NearStep<float> const&);
template void sample_field<float, false>(Exec const&, Walk<float> const&, int, int const*, int,
                                         Quad<float>*);

}  // namespace infall
