#pragma once

#include <infall/simulation.hpp>

#include "core/ranks/communicator.hpp"
#include "dynamics/leapfrog/particle_arrays.hpp"
#include "primitives/plans.hpp"

namespace infall {

/// Takes positions to the caller's FieldFunction, and its forces to the device. A second call, at
/// points beside the first, measures the tide, from which the steps follow.
class GivenField {
 public:
  /// Collective. Renews the values of the flagged particles, or of all if there are no flags.
  void call(Exec const& exec, Communicator const& ranks, SimulationOptions const& options,
            ParticleArrays const& arrays, double time, std::uint8_t const* is_active);

  /// Null until the first call.
  [[nodiscard]] ExternalPull const* values() const { return values_.data(); }

 private:
  IndexList listing_;
  Buffer<Quad<double>> positions_{"infall::dynamics::given_positions"};
  Buffer<ExternalPull> answers_{"infall::dynamics::given_answers"};
  Buffer<ExternalPull> values_{"infall::dynamics::given_field"};
};

}  // namespace infall
