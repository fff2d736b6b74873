#pragma once

#include <deque>
#include <vector>

#include "dynamics/fields/field_set.hpp"

namespace infall {

/// The knots of a body's centre, in order of time. Empty for one that stays.
using Track = std::deque<Knot>;

/// The orbits of the fields' centres in each other's fields. They are integrated away from their
/// epoch as far as they are needed, in steps that do not depend on how far that is. So a resumed
/// run finds the same knots.
class Orbits {
 public:
  struct Orbiter {
    int body;
    PhasePoint<double> start;
    /// The parts that friction acts on, by their places in the set.
    std::vector<std::pair<int, Satellite>> dragged;
  };

  /// `set` has the other bodies' whole paths. Its arrays and the `tracks` must outlive this.
  Orbits(FieldSet const& set, std::vector<Orbiter> orbiters, double epoch,
         std::vector<Track>& tracks);

  /// Adds knots until the tracks go beyond this time on both sides. Throws Error if they cannot.
  void reach(double time);

 private:
  /// For each orbiter its position and velocity, or their rates of change.
  using State = std::vector<PhasePoint<double>>;

  [[nodiscard]] PhasePoint<double> phase_of(int body, State const& state, double time) const;
  [[nodiscard]] Satellite satellite_of(Orbiter const& orbiter, double time) const;
  [[nodiscard]] State rates(State const& state, double time) const;
  [[nodiscard]] State stepped(State const& state, double time, double h) const;
  [[nodiscard]] double longest_step(State const& state, double time) const;
  [[nodiscard]] double error(State const& fine, State const& coarse, double time, double h) const;
  void add_knots(State const& state, double time, bool is_ahead);
  void extend(bool is_ahead);

  FieldSet set_;
  std::vector<Orbiter> orbiters_;
  std::vector<Track>* tracks_;
  double next_steps_[2] = {HUGE_VAL, HUGE_VAL};  ///< Backwards and forwards.
};

}  // namespace infall
