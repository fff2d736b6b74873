#pragma once

#include <cstddef>
#include <infall/simulation.hpp>

namespace infall::cli {

struct HermiteMeasurement {
  double pairs_per_second = 0;  ///< With all active, prediction and nearest neighbours included.
  double block_seconds = 0;     ///< Of a whole block step, from prediction to correction.
  double block_size = 0;        ///< The mean number of active stars in those.
};

/// Times an unsoftened Plummer sphere, 64 of whose stars are in binaries so hard that they take
/// hundreds of steps to the others' one.
HermiteMeasurement measure_hermite(std::size_t count, Integrator integrator, Precision precision,
                                   int repeats);

}  // namespace infall::cli
