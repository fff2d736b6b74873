#pragma once

#include <cstdint>

#include "dynamics/conserved_sums.hpp"
#include "dynamics/fields/external_source.hpp"
#include "dynamics/leapfrog/split_plan.hpp"
#include "gravity/field.hpp"
#include "primitives/plans.hpp"

namespace infall {

/// What acts on a particle.
struct TotalForce {
  Quad<double> own;  ///< The acceleration and potential of self-gravity.
  ExternalPull external;

  [[nodiscard]] INFALL_FUNCTION Triple<double> acceleration() const {
    return xyz(own) + external.acceleration;
  }
};

/// This rank's particles and the fields on them, on the device. Valid until particles change
/// places.
struct ParticleArrays {
  int count = 0;
  Quad<double>* position_mass = nullptr;
  Triple<double>* velocity = nullptr;  ///< In a comoving run, a^2 dx/dt.
  std::uint8_t* rung = nullptr;        ///< Null with one step for all.

  Field field{};
  /// Null, or a constant pull that counts as part of the field, in units of `steady_unit`.
  Triple<float> const* steady = nullptr;
  double steady_unit = 0;
  double g = 1;
  ExternalSource const* sources = nullptr;
  int source_count = 0;
  /// The outward pull, per length, that cancels the mean density's in an open comoving run.
  double repulsion = 0;
  /// Of the moving fields and the caller's field function, if there are any.
  ExternalPull const* given = nullptr;
  double const* power = nullptr;  ///< As in MovingPull, if there are moving fields.

  [[nodiscard]] INFALL_FUNCTION bool has_external() const {
    return source_count > 0 || repulsion != 0 || given != nullptr;
  }

  /// Reads the position only if it matters.
  [[nodiscard]] INFALL_FUNCTION TotalForce force_on(int i) const {
    Quad<double> own = field[i];
    if (steady != nullptr) own = own + join(as<double>(steady[i]) * steady_unit, 0);
    TotalForce sum{join(xyz(own) * g, own.w * g), {}};
    if (!has_external()) return sum;
    Triple<double> const x = xyz(position_mass[i]);
    sum.external = total_pull(
        sources, source_count, x,
        given != nullptr ? given[i] : ExternalPull{x * repulsion, -0.5 * repulsion * norm2(x), 0});
    return sum;
  }

  /// What the external fields will do in a kick of particle i.
  [[nodiscard]] INFALL_FUNCTION FieldWork field_work(int i, TotalForce const& force,
                                                     double span) const {
    double const mass = position_mass[i].w;
    FieldWork work = FieldWork::of_kick(mass, velocity[i], force.external.acceleration,
                                        force.acceleration(), span);
    if (power != nullptr) work.input = mass * power[i] * span;
    return work;
  }
};

/// The particles whose steps end together.
struct Active {
  int count;
  int const* indices;  ///< Null for all.

  /// The flagged ones out of `count`, or all if there are no flags. It lasts as the plan's list
  /// does.
  static Active list(Exec const& exec, IndexList& plan, int count, std::uint8_t const* flags) {
    if (flags == nullptr) return {count, nullptr};
    int const flagged = plan.compact(exec, flags, count);
    return {flagged, plan.indices()};
  }

  INFALL_FUNCTION int operator[](int k) const { return indices != nullptr ? indices[k] : k; }
};

}  // namespace infall
