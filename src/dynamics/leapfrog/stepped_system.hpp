#pragma once

#include <infall/solver.hpp>

#include "core/label.hpp"
#include "core/ranks/communicator.hpp"
#include "core/views.hpp"
#include "dynamics/fields/given_field.hpp"
#include "dynamics/leapfrog/particle_arrays.hpp"

namespace infall {

/// What block steps work on: all particles, or the fast ones on their own. The last three members
/// are collective.
class SteppedSystem {
 public:
  SteppedSystem(Exec const& exec, Communicator ranks) : exec_(exec), ranks_(std::move(ranks)) {}
  SteppedSystem(SteppedSystem const&) = delete;
  SteppedSystem& operator=(SteppedSystem const&) = delete;
  virtual ~SteppedSystem() = default;

  [[nodiscard]] Exec const& exec() const { return exec_; }
  [[nodiscard]] Communicator const& ranks() const { return ranks_; }

  [[nodiscard]] virtual std::uint64_t total_count() const = 0;
  [[nodiscard]] virtual ParticleArrays arrays() const = 0;
  /// The sources of gravity: the particles of `arrays`, and then any that only stand for others.
  /// Flags and rates are for all of these.
  [[nodiscard]] virtual Bodies const& bodies() const = 0;
  [[nodiscard]] virtual Label const* labels() const = 0;
  /// The rows of the bodies along the curve of the last evaluation's tree, or null if it had none.
  [[nodiscard]] virtual int const* tree_order() = 0;

  /// Gives the flagged particles their forces, or all of them if there are no flags.
  virtual Evaluation evaluate(ParticleFlags const& is_active) = 0;
  /// See Domain::dynamical_rates.
  virtual void dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates) = 0;

  /// After an evaluation, for the same particles, whose velocities lack the kick `owed`.
  void renew_fields(MovingFields& fields, double time, ParticleFlags const& is_active = {},
                    Kick const& owed = {}) {
    given_.renew(exec_, ranks_, fields, arrays(), time, is_active.data(), owed);
  }

 protected:
  [[nodiscard]] GivenField const& given() const { return given_; }

 private:
  GivenField given_;
  Exec exec_;
  Communicator ranks_;
};

}  // namespace infall
