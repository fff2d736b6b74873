#pragma once

// What happens to the active particles between two sub-steps.

#include "dynamics/leapfrog/leapfrog.hpp"
#include "dynamics/leapfrog/pace.hpp"
#include "dynamics/leapfrog/split_plan.hpp"

namespace infall {

/// Gives an active particle its next rung.
struct RungChoice {
  Pace pace;
  double urgency;  ///< Times a rate: the square of the number of steps in a big one.
  int active_rung;
  int last_rung;  ///< The result is one more for a particle that this does not satisfy.
  double heavy_mass;

  [[nodiscard]] INFALL_FUNCTION int of(int place, TotalForce const& force,
                                       ParticleArrays const& arrays) const {
    double needed = pace.rate(place, force, arrays) * urgency;
    int rung = 0;
    for (; rung < active_rung || (needed > 1 && rung <= last_rung); ++rung) needed /= 4;
    return rung;
  }
};

struct Turn {
  RungChoice choice;
  std::uint8_t const* is_active;  ///< Null for all.
  bool is_start;                  ///< Then nobody has a rung yet, or a step to close.
  int cap;
  Kick closing;
  Kick opening;
};

/// The particles that were given a new rung.
struct Census {
  std::uint64_t count;     ///< Of those within the cap.
  std::uint64_t too_fast;  ///< The least id of those that need more than the last rung.
  std::uint32_t occupied;  ///< A bit for each rung.
  FieldWork work;

  static constexpr std::uint64_t nobody = ~std::uint64_t{0};

  INFALL_FUNCTION void include(Census const& other) {
    count += other.count;
    too_fast = other.too_fast < too_fast ? other.too_fast : too_fast;
    occupied |= other.occupied;
    work.include(other.work);
  }
};

/// How many of a rank's particles would choose each rung.
struct Wishes {
  int of_rung[deepest_rung + 1];
  int heavy;
  // Summed over those that want more than the first.
  double speed2;
  double speed4;
  double least_speed2;  ///< What an orbit as small as the softening would have.

  INFALL_FUNCTION void include(Wishes const& other) {
    for (int rung = 0; rung <= deepest_rung; ++rung) of_rung[rung] += other.of_rung[rung];
    heavy += other.heavy;
    speed2 += other.speed2;
    speed4 += other.speed4;
    least_speed2 += other.least_speed2;
  }
};

/// Of the rates that are not 0.
struct RateSurvey {
  double count;
  double sum_of_logs;
  double highest;

  INFALL_FUNCTION void include(RateSurvey const& other) {
    count += other.count;
    sum_of_logs += other.sum_of_logs;
    highest = max(highest, other.highest);
  }
};

/// All members are for this rank's particles, and wait for the device.
class TurnPlan {
 public:
  /// Closes the steps of the active particles, chooses their next, and opens those.
  Census turn(Exec const& exec, ParticleArrays const& arrays, Label const* labels,
              Turn const& turn);
  Wishes count_wishes(Exec const& exec, ParticleArrays const& arrays, RungChoice const& choice);
  RateSurvey survey_rates(Exec const& exec, ParticleArrays const& arrays, Pace const& pace);

 private:
  ReducePlan<Census> census_;
  ReducePlan<Wishes> wishes_;
  ReducePlan<RateSurvey> rates_;
};

}  // namespace infall
