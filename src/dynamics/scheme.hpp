#pragma once

#include <infall/simulation.hpp>
#include <memory>

#include "core/ranks/communicator.hpp"
#include "dynamics/conserved_sums.hpp"
#include "dynamics/integrators.hpp"
#include "dynamics/resident_particles.hpp"
#include "dynamics/saved_simulation.hpp"

namespace infall {

class MovingFields;

/// What a Scheme works within. All of it outlives the scheme.
struct SchemeContext {
  Communicator const& ranks;
  SimulationOptions const& options;
  /// The scheme reads the time, and counts sub-steps and the steps of single particles.
  History& history;
  PhaseSeconds& phases;  ///< The scheme adds to these.
  MovingFields& fields;  ///< They cover the history's time, and any step under way.
};

/// An integrator with its particles, which between calls are at one time and have their forces. All
/// but the first three members are collective. Those named as in Simulation mean the same.
class Scheme {
 public:
  Scheme() = default;
  Scheme(Scheme const&) = delete;
  Scheme& operator=(Scheme const&) = delete;
  virtual ~Scheme() = default;

  [[nodiscard]] virtual ConservedSums const& totals() const = 0;
  [[nodiscard]] virtual std::uint64_t count() const = 0;
  [[nodiscard]] virtual Evaluation const& last_evaluation() const = 0;

  /// A big step that suits the particles as they are.
  [[nodiscard]] virtual double choose_step() = 0;
  /// Takes one big step, from the history's time. Returns what the external fields did in it.
  virtual FieldWork step_to(double end) = 0;
  /// Those of the last step, once. The step's FieldWork leaves out their energy.
  virtual std::vector<Merger> take_mergers() { return {}; }
  /// Removes the particles further than `radius` from `centre`, and returns those of all ranks in
  /// input order.
  virtual Particles remove_outside(Triple<double> const& centre, double radius) = 0;

  [[nodiscard]] virtual ErrorPercentiles check(std::size_t samples) = 0;
  [[nodiscard]] virtual Particles particles() = 0;
  [[nodiscard]] virtual std::vector<Force> forces() = 0;
  [[nodiscard]] virtual SavedSimulation save() = 0;
  [[nodiscard]] virtual std::optional<ResidentParticles> resident_particles() { return {}; }
};

inline void add_phases(PhaseSeconds& phases, Evaluation const& evaluation) {
  phases.tree += evaluation.tree_seconds;
  phases.upward += evaluation.upward_seconds;
  phases.far += evaluation.far_seconds;
  phases.near += evaluation.near_seconds;
  phases.exchange += evaluation.exchange.migration_seconds + evaluation.exchange.halo_seconds;
}

/// The power of two at or below `step`, so that round times fall on steps. Free particles, which
/// need no particular step, get 1.
inline double round_step(double step) {
  return std::isnormal(step) ? std::ldexp(1.0, std::ilogb(step)) : 1;
}

}  // namespace infall
