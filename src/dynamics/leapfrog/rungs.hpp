#pragma once

// Block steps. A particle on rung k takes steps of 2^-k of the big step. Within a big step, time is
// a whole number of ticks, and the particles whose steps end on a tick are those on its active rung
// or deeper.

#include <bit>
#include <infall/simulation.hpp>
#include <optional>

#include "dynamics/background.hpp"
#include "dynamics/leapfrog/leapfrog.hpp"
#include "dynamics/leapfrog/system.hpp"
#include "primitives/plans.hpp"

namespace infall {

/// Takes big steps in sub-steps, all but the last evaluation and kick of each.
class Rungs {
 public:
  static constexpr int deepest_rung = 30;
  static constexpr std::uint32_t whole_step = std::uint32_t{1} << deepest_rung;

  /// Gives the flagged particles their forces, or all of them if there are no flags.
  using Evaluate = std::function<void(double time, ParticleFlags const& is_active)>;

  Rungs(System& system, SimulationOptions const& options);

  /// A big step that suits the fastest particle if all share it, and otherwise a few steps of a
  /// typical one.
  double natural_step(double s);

  /// Makes eta so many halvings of its first value.
  void halve_eta(int halvings) { eta_ = std::ldexp(first_eta_, -halvings); }

  /// Takes the particles from s to s + span, and returns the kick that they then lack.
  Kick advance(double s, double span, Evaluate const& evaluate);
  /// How many steps of single particles the last `advance` took.
  [[nodiscard]] std::uint64_t particle_steps() const { return particle_steps_; }
  /// Adds a kick that all are about to get to `field_work`.
  void note_work(Kick const& kick);
  /// What the external fields have done to this rank's particles since `advance` began.
  [[nodiscard]] FieldWork const& field_work() const { return field_work_; }

  /// The particles that were given a new rung.
  struct Census {
    std::uint64_t count;
    std::uint64_t too_fast;  ///< The least id of those that need more than the deepest rung.
    std::uint32_t occupied;  ///< A bit for each rung, and one for beyond the deepest.
    FieldWork work;

    INFALL_FUNCTION void include(Census const& other) {
      count += other.count;
      too_fast = other.too_fast < too_fast ? other.too_fast : too_fast;
      occupied |= other.occupied;
      work.include(other.work);
    }
  };

  /// Of the rates that are not 0.
  struct Survey {
    double count;
    double sum_of_logs;
    double highest;

    INFALL_FUNCTION void include(Survey const& other) {
      count += other.count;
      sum_of_logs += other.sum_of_logs;
      highest = max(highest, other.highest);
    }
  };

  /// Finds a particle's rate: its step is at most eta over the square root of this.
  struct Pace {
    Bodies bodies;
    /// Of all particles if `is_dynamical`, and else of the unsoftened ones.
    double const* dynamical_rates;
    bool is_dynamical;
    /// Stands in for a softening of 0: a length in a box, and else a part of the system's size.
    double spacing;
    bool is_periodic;

    [[nodiscard]] INFALL_FUNCTION double rate(int i, TotalForce const& force,
                                              ParticleArrays const& arrays) const {
      double const g = arrays.g;
      if (is_dynamical) return g * dynamical_rates[i] + force.external.rate;
      double scale = bodies.softening(i);
      double orbit = force.external.rate;
      if (scale == 0) {
        double const others = bodies.total_mass - bodies.position_mass[i].w;
        scale = is_periodic ? spacing : spacing * others / abs(force.own.w / g);
        if (dynamical_rates != nullptr) orbit += g * dynamical_rates[i];
      }
      // Within a step a particle drifts straight, and so strays from neighbours on shorter steps
      // that the field bends away. That matters only as far as self-gravity does.
      double const own = length(xyz(force.own));
      double const bending = min(0.25 * length(force.external.acceleration), 30 * own);
      // Equal eta then resolves an orbit about as well as the other criterion does.
      return max(scale > 0 ? max(own, bending) / (1.4 * scale) : 0, 10 * orbit);
    }
  };

 private:
  static int active_rung(std::uint32_t tick) {
    return tick % whole_step == 0 ? 0 : deepest_rung - std::countr_zero(tick);
  }

  Pace pace(ParticleFlags const& is_active);
  double const* half_kicks(double s, double span, int active);
  std::uint32_t turn(double s, double span, std::uint32_t tick, ParticleFlags const& is_active);

  System* system_;
  Background background_;
  Stepping stepping_;
  double first_eta_;
  double eta_ = first_eta_;
  std::optional<Vector3> box_;
  std::uint64_t particle_steps_ = 0;
  FieldWork field_work_{};

  Buffer<std::uint8_t> flags_{"infall::dynamics::active"};
  Buffer<std::uint8_t> point_masses_{"infall::dynamics::point_masses"};
  Buffer<FieldWork> works_{"infall::dynamics::field_work"};
  Buffer<double> rates_{"infall::dynamics::rates"};
  Buffer<double> kicks_{"infall::dynamics::kicks"};
  IndexList listing_;
  ReducePlan<Census> census_;
  ReducePlan<FieldWork> adding_work_;
};

}  // namespace infall
