#pragma once

#include <infall/simulation.hpp>

#include "core/communicator.hpp"
#include "dynamics/leapfrog/particle_arrays.hpp"
#include "primitives/plans.hpp"

namespace infall {

/// Takes positions to the caller's FieldFunction, and its forces to the device.
class GivenField {
 public:
  /// Collective. Renews the values of the flagged particles, or of all if there are no flags.
  void call(Exec const& exec, Communicator const& ranks, FieldFunction const& function,
            ParticleArrays const& arrays, double time, std::uint8_t const* is_active);

  /// Null until the first call.
  [[nodiscard]] Quad<double> const* values() const { return values_.data(); }

 private:
  IndexList listing_;
  Buffer<Triple<double>> positions_{"infall::dynamics::given_positions"};
  Buffer<Quad<double>> answers_{"infall::dynamics::given_answers"};
  Buffer<Quad<double>> values_{"infall::dynamics::given_field"};
};

}  // namespace infall
