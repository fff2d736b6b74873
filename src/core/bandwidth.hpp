#pragma once

namespace infall {

/// Measures the bytes a second, read plus written, of a large copy within the device's memory.
double copy_bandwidth();

}  // namespace infall
