#pragma once

#include "core/ranks/communicator.hpp"
#include "dynamics/leapfrog/leapfrog.hpp"
#include "primitives/plans.hpp"

namespace infall {

class MovingFields;
template <class V>
struct PhasePoint;

/// For the schemes that kick: each particle's pull from the moving fields and from the caller's
/// field function, which the kicks then only read.
class GivenField {
 public:
  /// Collective. Renews the values of the flagged particles, or of all if there are no flags. Their
  /// velocities lack the kick `owed`. Does nothing if there are no such fields.
  void renew(Exec const& exec, Communicator const& ranks, MovingFields& fields,
             ParticleArrays arrays, double time, std::uint8_t const* is_active, Kick const& owed);

  /// Both are null until there are values.
  void lend_to(ParticleArrays& arrays) const {
    arrays.given = values_.data();
    arrays.power = powers_.data();
  }

 private:
  IndexList listing_;
  Buffer<PhasePoint<double>> points_{"infall::dynamics::given_points"};
  Buffer<double> lags_{"infall::dynamics::given_lags"};
  Buffer<ExternalPull> answers_{"infall::dynamics::given_answers"};
  Buffer<ExternalPull> values_{"infall::dynamics::given_field"};
  Buffer<double> powers_{"infall::dynamics::given_powers"};
};

}  // namespace infall
