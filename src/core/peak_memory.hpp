#pragma once

#include <cstddef>

namespace infall {

/// The most bytes that all buffers of this process have held on the device at once, since the last
/// call or else since the start.
std::size_t device_bytes_peak();

}  // namespace infall
