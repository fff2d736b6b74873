#pragma once

// Between the public three-vector and the kernels'.

#include <infall/particles.hpp>

#include "core/vector.hpp"

namespace infall {

inline Triple<double> triple(Vector3 const& v) { return {v[0], v[1], v[2]}; }
inline Vector3 vector3(Triple<double> const& v) { return {v.x, v.y, v.z}; }

}  // namespace infall
