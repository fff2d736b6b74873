#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall::models {

/// The amplitude of the wave with these whole wave numbers, each above -side/2 and up to side/2.
using Waves = std::function<std::complex<double>(std::int64_t, std::int64_t, std::int64_t)>;

/// The real part of the sum of all waves, on this rank's `share_of` the x planes of a cubic grid,
/// with z running fastest. Collective; the bits do not depend on the number of ranks or threads.
std::vector<double> sum_waves(std::uint64_t side, Waves const& waves, Communicator const& ranks);

}  // namespace infall::models
