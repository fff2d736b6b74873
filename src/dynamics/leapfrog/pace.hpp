#pragma once

// The step criteria. Each gives a particle a rate, and its step is at most eta over the square root
// of that.

#include <infall/simulation.hpp>

#include "dynamics/leapfrog/neighbourhoods.hpp"
#include "dynamics/leapfrog/stepped_system.hpp"
#include "tree/ordering.hpp"

namespace infall {

/// Finds rates on the device. It goes through the bodies by their places in an order of its own.
struct Pace {
  Bodies bodies;
  /// Of all particles if `is_dynamical`, and else of the unsoftened ones.
  double const* dynamical_rates;
  bool is_dynamical;
  /// Stands in for a softening of 0: a length in a box, and else a part of the system's size.
  double spacing;
  bool is_periodic;
  /// Both are null unless the criterion is tidal.
  int const* order;
  Neighbourhood const* neighbourhoods;

  [[nodiscard]] INFALL_FUNCTION int row(int place) const {
    return order != nullptr ? order[place] : place;
  }

  [[nodiscard]] INFALL_FUNCTION double rate(int place, TotalForce const& force,
                                            ParticleArrays const& arrays) const {
    int const i = row(place);
    double const g = arrays.g;
    if (is_dynamical) return g * dynamical_rates[i] + force.external.rate;
    double const softening = bodies.softening(i);
    double scale = softening;
    double orbit = force.external.rate;
    if (scale == 0) {
      double const others = bodies.total_mass - bodies.position_mass[i].w;
      scale = is_periodic ? spacing : spacing * others / abs(force.own.w / g);
      if (dynamical_rates != nullptr) orbit += g * dynamical_rates[i];
    }
    double own = length(xyz(force.own));
    // Within a step a particle drifts straight, and so strays from neighbours on shorter steps
    // that the field bends away. That matters only as far as self-gravity does.
    double const bending = min(0.25 * length(force.external.acceleration), 30 * own);
    if (neighbourhoods != nullptr && softening > 0) {
      own = g * tidal_pull(xyz(arrays.field[i]), neighbourhoods[place / Neighbourhood::size],
                           1.4 * softening);
    }
    // Equal eta then resolves an orbit about as well as the dynamical criterion does.
    return max(scale > 0 ? max(own, bending) / (1.4 * scale) : 0, 10 * orbit);
  }

  /// What takes the acceleration's place in the tidal criterion. A pull that neighbours share moves
  /// them all alike, so only the difference from their mean counts.
  INFALL_FUNCTION static double tidal_pull(Triple<double> const& acceleration,
                                           Neighbourhood const& around, double scale) {
    // Neighbours on other rungs still stray under the pull that they share.
    constexpr double least_of_shared = 1.0 / 64;
    // Neighbours that are further apart than the softening may yet pass close by.
    constexpr double least_closeness = 1.0 / 8;
    double const shared = length(around.mean);
    double const whole = max(length(acceleration), shared + around.spread);
    double const apart = max(length(acceleration - around.mean), around.spread);
    // Among neighbours that are closer than the softening, this makes the rate the tide itself.
    if (apart * scale >= whole * around.radius) return whole;
    return min(max(apart * max(scale / around.radius, least_closeness), least_of_shared * shared),
               whole);
  }
};

/// Makes a system's Pace from its last evaluation.
class Pacer {
 public:
  Pacer(SteppedSystem& system, SimulationOptions const& options)
      : system_(&system), stepping_(options.stepping), box_(options.gravity.box) {}

  /// Collective. For the flagged particles, or all if there are no flags. It lasts until the next
  /// evaluation.
  Pace pace(ParticleFlags const& is_active);

 private:
  double const* dynamical_rates(ParticleFlags const& is_active);
  int const* curve_order(bool is_new);

  SteppedSystem* system_;
  Stepping stepping_;
  std::optional<Vector3> box_;

  /// For a solver that has no tree.
  Ordering ordering_;
  IndexList bucket_starts_;
  Buffer<Neighbourhood> neighbourhoods_{"infall::dynamics::neighbourhoods"};
  Buffer<std::uint8_t> point_masses_{"infall::dynamics::point_masses"};
  Buffer<double> rates_{"infall::dynamics::rates"};
};

}  // namespace infall
